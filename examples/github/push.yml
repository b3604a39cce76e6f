# Fails after the fact when a relaxation reaches main without acceptance.
name: policygate on main
on:
  push:
    branches: [main]
permissions: {}
jobs:
  gate:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: read # the acceptances of the pull request that landed
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: OWNER/policygate@0000000000000000000000000000000000000000 # the commit of a release
