# A pull request can edit this workflow, so have a code owner review .github/.
# With the read-only token of a fork or Dependabot there is no comment or commit status, so require the job.
# After accepting a cause, run the job again.
name: policygate
on:
  pull_request:
    types: [opened, synchronize, reopened, edited]
  merge_group:
permissions: {}
jobs:
  gate:
    runs-on: ubuntu-latest
    concurrency: policygate-${{ github.event.number || github.sha }}
    permissions:
      contents: read
      pull-requests: write # the comment
      statuses: write # the commit status
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: OWNER/policygate@0000000000000000000000000000000000000000 # the commit of a release
