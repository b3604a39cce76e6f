name: policygate
on:
  # The pull request cannot edit this workflow, and its files are only ever read as git objects.
  pull_request_target: # zizmor: ignore[dangerous-triggers]
    types: [opened, synchronize, reopened, edited]
  issue_comment:
  merge_group:
  # Only a push can write the cache that spares the other runs a build.
  push:
    branches: [main]
permissions: {}
jobs:
  gate:
    if: >-
      github.event_name != 'issue_comment' || (github.event.issue.pull_request &&
      (startsWith(github.event.comment.body, '/policygate') || startsWith(github.event.changes.body.from, '/policygate')))
    runs-on: ubuntu-latest
    concurrency: policygate-${{ github.event.number || github.event.issue.number || github.sha }}
    permissions:
      contents: read
      pull-requests: write # the comment
      statuses: write # the required check
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          # The gate is built from what is merged, never from the change that it judges.
          ref: ${{ github.event.repository.default_branch }}
          persist-credentials: false
      - uses: ./ # zizmor: ignore[self-repository] In a merge queue, $/ would be the change's own.
