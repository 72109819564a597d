name: hostcheck
description: Checks a model server against its evaluator's wire contract, and writes the job's summary.
inputs:
  url:
    description: The server's address. Leave it out to judge files.
    default: ""
  wait:
    description: How long the server may take to come up and load its model.
    default: 5m
  token:
    description: The server's bearer or API key.
    default: ""
  args:
    description: Further flags and files, one to a line, such as --strict or --deadline-ms=30000.
    default: ""
outputs:
  status:
    description: The command's exit status.
    value: ${{ steps.check.outputs.status }}
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v5
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false
    - name: Build hostcheck
      shell: bash
      run: go build -C "$GITHUB_ACTION_PATH" -trimpath -o "$RUNNER_TEMP/hostcheck/" ./cmd/hostcheck
    - name: Check
      id: check
      shell: bash
      # Inputs reach the shell as variables, so that none is run as code.
      env:
        HOSTCHECK_ADDRESS: ${{ inputs.url }}
        HOSTCHECK_WAIT: ${{ inputs.wait }}
        HOSTCHECK_TOKEN: ${{ inputs.token }}
        HOSTCHECK_ARGS: ${{ inputs.args }}
      run: |
        summary="$RUNNER_TEMP/hostcheck/summary.md"
        rm -f "$summary"
        args=(--markdown "$summary")
        if [ -n "$HOSTCHECK_ADDRESS" ]; then args+=(--url "$HOSTCHECK_ADDRESS" --wait "$HOSTCHECK_WAIT"); fi
        if [ -n "$HOSTCHECK_TOKEN" ]; then args+=(--token-env HOSTCHECK_TOKEN); fi
        while read -r line; do
          if [ -n "$line" ]; then args+=("$line"); fi
        done <<<"$HOSTCHECK_ARGS"

        # The runner would obey a "##[command]" in a host's text.
        resume="hostcheck-$RANDOM$RANDOM$RANDOM$RANDOM"
        echo "::stop-commands::$resume"
        status=0
        "$RUNNER_TEMP/hostcheck/hostcheck" "${args[@]}" || status=$?
        echo "::$resume::"

        if [ -f "$summary" ]; then cat "$summary" >>"$GITHUB_STEP_SUMMARY"; fi
        echo "status=$status" >>"$GITHUB_OUTPUT"
        exit "$status"
