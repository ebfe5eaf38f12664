name: harness-spec
description: Check a hedera-harness recipe, annotate its findings, and write the plan to the job summary.
branding:
  icon: check-square
  color: purple

inputs:
  root:
    description: A project folder or a recipe file.
    default: "."
  doctor:
    description: With true, hedera-harness must be installed by an earlier step. With false, the built-in model of its loader decides.
    default: "true"
  schema:
    description: 2 or 3, to check as that schema whatever the project pins.
    default: ""
  fail-on:
    description: The mildest finding that fails the step, which is error, warning or note.
    default: warning
  sarif:
    description: A file to write the findings to, as SARIF.
    default: ""

runs:
  using: composite
  steps:
    - name: Check the recipe
      shell: bash
      # Inputs reach the script only as variables, so the shell never reads one as code.
      env:
        ROOT: ${{ inputs.root }}
        DOCTOR: ${{ inputs.doctor }}
        SCHEMA: ${{ inputs.schema }}
        FAIL_ON: ${{ inputs.fail-on }}
        SARIF: ${{ inputs.sarif }}
      run: |
        refuse() { echo "::error title=harness-spec::$1"; exit "$2"; }
        options=()
        case $DOCTOR in
          true) ;;
          false) options+=(--no-doctor) ;;
          *) refuse "the input doctor must be true or false" 2 ;;
        esac
        case $SCHEMA in
          "") ;;
          2 | 3) options+=(--schema "$SCHEMA") ;;
          *) refuse "the input schema must be 2 or 3" 2 ;;
        esac
        case ${FAIL_ON:=warning} in
          error | warning | note) options+=(--fail-on "$FAIL_ON") ;;
          *) refuse "the input fail-on must be error, warning or note" 2 ;;
        esac
        run() {
          python3 "$GITHUB_ACTION_PATH/skills/harness-spec-anatomy/scripts/run.py" \
            "$1" --format "$2" "${options[@]}" -- "${ROOT:-.}"
        }

        checked=0 planned=0
        run check github || checked=$?
        [ "$checked" != 2 ] || exit 2
        run plan markdown >>"$GITHUB_STEP_SUMMARY" || planned=$?
        if [ -n "$SARIF" ]; then
          mkdir -p -- "$(dirname -- "$SARIF")"
          { run check sarif || true; } >"$SARIF"
        fi
        case $checked$planned in
          00) ;;
          1?) exit 1 ;;
          ?1) refuse "the plan has findings, such as a secret in the project: see the job summary" 1 ;;
          3? | ?3) refuse "the result is partial: the log says why. If hedera-harness is missing, install it first or set doctor to false" 3 ;;
          *) exit 2 ;;
        esac
