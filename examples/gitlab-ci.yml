# Set POLICYGATE_REPOSITORY and POLICYGATE_COMMIT to where policygate comes from.
# For the note, also set a masked GITLAB_TOKEN with the api scope.
policygate:
  image: rust:1.95
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    # Installed from outside the checkout, so that cargo reads no setting of the merge request's.
    - (cd / && cargo install --locked --git "$POLICYGATE_REPOSITORY" --rev "$POLICYGATE_COMMIT")
    - policygate ci --output codequality=gl-code-quality-report.json ${POLICYGATE_ACCEPT:+--accept $POLICYGATE_ACCEPT}
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json
