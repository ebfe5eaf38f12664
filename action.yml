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
  prove:
    description: With true, the recipe's own commands are really run as well, in a copy, and the proof joins the job summary.
    default: "false"
  reference:
    description: For prove, a patch file or a fetched commit on which every gate must pass.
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
        PROVE: ${{ inputs.prove }}
        REFERENCE: ${{ inputs.reference }}
      run: |
        refuse() { echo "::error title=harness-spec::$1"; exit "$2"; }
        options=()
        case $DOCTOR in
          true) ;;
          false) options+=(--no-doctor) ;;
          *) refuse "the input doctor must be true or false" 2 ;;
        esac
        case ${PROVE:=false} in
          true) ;;
          false) [ -z "$REFERENCE" ] || refuse "the input reference needs prove to be true" 2 ;;
          *) refuse "the input prove must be true or false" 2 ;;
        esac
        case $SCHEMA in
          "" | 2 | 3) ;;
          *) refuse "the input schema must be 2 or 3" 2 ;;
        esac
        case ${FAIL_ON:=warning} in
          error | warning | note) options+=(--fail-on "$FAIL_ON") ;;
          *) refuse "the input fail-on must be error, warning or note" 2 ;;
        esac
        run() {
          python3 "$GITHUB_ACTION_PATH/skills/harness-spec-anatomy/scripts/run.py" \
            "$1" --format "$2" "${options[@]}" "${@:3}" -- "${ROOT:-.}"
        }

        checked=0 planned=0 proved=0
        run check github ${SCHEMA:+"--schema=$SCHEMA"} || checked=$?
        [ "$checked" != 2 ] || exit 2
        run plan markdown ${SCHEMA:+"--schema=$SCHEMA"} >>"$GITHUB_STEP_SUMMARY" || planned=$?
        if [ -n "$SARIF" ]; then
          mkdir -p -- "$(dirname -- "$SARIF")"
          { run check sarif ${SCHEMA:+"--schema=$SCHEMA"} || true; } >"$SARIF"
        fi
        if [ "$PROVE" = true ]; then
          given=--ref
          [ ! -f "$REFERENCE" ] || given=--patch
          run prove markdown ${REFERENCE:+"$given=$REFERENCE"} >>"$GITHUB_STEP_SUMMARY" || proved=$?
        fi
        case $checked$planned$proved in
          000) ;;
          1??) exit 1 ;;
          ?1?) refuse "the plan has findings, such as a secret in the project: see the job summary" 1 ;;
          ??1) refuse "the proof has findings: see the job summary" 1 ;;
          003) refuse "the proof is partial: the job summary says why. SMOKE needs Playwright and a browser" 3 ;;
          3?[03] | ?3[03]) refuse "the result is partial: the log says why. If hedera-harness is missing, install it first or set doctor to false" 3 ;;
          *) exit 2 ;;
        esac
