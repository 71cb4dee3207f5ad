#!/bin/sh
# Written by `cortex setup`. Safe to commit: it finds Cortex Suite wherever each machine has it.
#
#   cortex.sh serve              the cortex MCP server
#   cortex.sh quartz-ctx ARGS    quartz-ctx, at the top of the workspace
#   cortex.sh reindex            build the index anew (refresh: only what changed)
#   cortex.sh check-mcp          check the hosts' server settings
#   cortex.sh deploy             write those settings, the hooks and the skills again
#   cortex.sh [--] ARGS          any cortex command

root=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd) || exit 1

program=cortex
case ${1-} in
    quartz-ctx) program=$1; shift; cd "$root" || exit 1 ;;
    reindex) shift; set -- --repo "$root" index "$@" ;;
    deploy) shift; set -- setup "$root" "$@" ;;
    --) shift; set -- --repo "$root" "$@" ;;
    *) set -- --repo "$root" "$@" ;;
esac

# suite.env is not committed, so a worktree uses the main checkout's.
settings=$root/.cortex/suite.env
[ -f "$settings" ] ||
    settings=$(git -C "$root" rev-parse --path-format=absolute --git-common-dir 2>/dev/null)/../.cortex/suite.env
python='' scripts=''
[ -f "$settings" ] && while IFS= read -r line; do
    case $line in
        CORTEX_PYTHON=*) python=${line#*=} ;;
        CORTEX_SCRIPTS=*) scripts=${line#*=} ;;
    esac
done <"$settings"
[ -x "$python" ] && [ -f "$scripts/$program" ] && exec "$python" "$scripts/$program" "$@"

PATH=$PATH:$HOME/.local/bin
command -v "$program" >/dev/null && exec "$program" "$@"
echo "cortex.sh: Cortex Suite is not installed here. Run its install.sh with this folder: $root" >&2
exit 1
