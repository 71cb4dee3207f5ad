#!/bin/sh
# Written by `cortex setup`. Safe to commit: it finds Cortex Suite wherever each machine has it.
#
#   cortex.sh serve              the cortex MCP server
#   cortex.sh quartz-ctx ARGS    any quartz-ctx command
#   cortex.sh reindex            build the index anew (refresh: only what changed)
#   cortex.sh check-mcp          check the hosts' server settings
#   cortex.sh deploy             write those settings, the hooks and the skills again
#   cortex.sh hook ARGS          cortex-hook, or nothing on a machine that lacks it
#   cortex.sh [--] ARGS          any cortex command

case $0 in
    */*) root=${0%/*}/.. ;;
    *) root=.. ;;
esac

# Anywhere inside the workspace is as good as its top, and a worktree there has its own code.
# A hook is told its folder by the host, and runs too often to start processes for this.
here=.
if [ "${1-}" != hook ]; then
    root=$(CDPATH='' cd -- "$root" && pwd -P) || exit 1
    case $(pwd -P)/ in
        "$root"/*) ;;
        *) here=$root ;;
    esac
fi

program=cortex quickly=''
case ${1-} in
    hook) program=cortex-hook quickly=-IS; shift ;;
    quartz-ctx) program=$1; shift; cd "$here" || exit 1 ;;
    reindex) shift; set -- --repo "$here" index "$@" ;;
    deploy) shift; set -- setup "$root" "$@" ;;
    --) shift; set -- --repo "$here" "$@" ;;
    *) set -- --repo "$here" "$@" ;;
esac

# suite.env is not committed, so a worktree uses the main checkout's.
settings=$root/.cortex/suite.env
[ -f "$settings" ] ||
    settings=$(git -C "$root" rev-parse --path-format=absolute --git-common-dir 2>/dev/null)/../.cortex/suite.env
# If it came with the repository all the same, it could name any program.
committed=$(git -c core.fsmonitor= -c safe.bareRepository=explicit -C "${settings%/*}" \
    ls-files ':(icase)suite.env' 2>/dev/null)
python='' scripts=''
[ -f "$settings" ] && [ -z "$committed" ] && while IFS= read -r line; do
    case $line in
        CORTEX_PYTHON=*) python=${line#*=} ;;
        CORTEX_SCRIPTS=*) scripts=${line#*=} ;;
    esac
done <"$settings"
[ -x "$python" ] && [ -f "$scripts/$program" ] && exec "$python" $quickly "$scripts/$program" "$@"

PATH=$PATH:$HOME/.local/bin
command -v "$program" >/dev/null && exec "$program" "$@"
[ "$program" = cortex-hook ] && exit 0
echo "cortex.sh: Cortex Suite is not installed here. Run its install.sh with this folder: $root" >&2
exit 1
