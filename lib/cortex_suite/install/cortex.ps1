# Written by `cortex setup`. Safe to commit: it finds Cortex Suite wherever each machine has it.
#
#   cortex.ps1 serve              the cortex MCP server
#   cortex.ps1 quartz-ctx ARGS    any quartz-ctx command
#   cortex.ps1 reindex            build the index anew (refresh: only what changed)
#   cortex.ps1 check-mcp          check the hosts' server settings
#   cortex.ps1 deploy             write those settings, the hooks and the skills again
#   cortex.ps1 hook ARGS          cortex-hook, or nothing on a machine that lacks it
#   cortex.ps1 [--] ARGS          any cortex command

$root = Split-Path -Parent $PSScriptRoot
$rest = @($args | Select-Object -Skip 1)
$program = 'cortex'
$folder = (Get-Location).Path
# Anywhere inside the workspace is as good as its top, and a worktree there has its own code.
$here = if ((Join-Path $folder '').StartsWith((Join-Path $root ''))) { $folder } else { $root }
switch ("$($args[0])") {
    'quartz-ctx' { $program = 'quartz-ctx'; $folder = $here; $arguments = $rest }
    'hook' { $program = 'cortex-hook'; $arguments = $rest }
    'reindex' { $arguments = @('--repo', $here, 'index') + $rest }
    'deploy' { $arguments = @('setup', $root) + $rest }
    '--' { $arguments = @('--repo', $here) + $rest }
    default { $arguments = @('--repo', $here) + $args }
}

# suite.env is not committed, so a worktree uses the main checkout's.
$file = Join-Path $PSScriptRoot 'suite.env'
$hasGit = Get-Command git -ErrorAction SilentlyContinue
if ($hasGit -and -not (Test-Path -LiteralPath $file)) {
    $file = "$(git -C $root rev-parse --path-format=absolute --git-common-dir 2>$null)/../.cortex/suite.env"
}
# If it came with the repository all the same, it could name any program.
$safely = '-c', 'core.fsmonitor=', '-c', 'safe.bareRepository=explicit'
$committed = if ($hasGit) { git @safely -C (Split-Path -Parent $file) ls-files ':(icase)suite.env' 2>$null }
$settings = @{}
if (-not $committed -and (Test-Path -LiteralPath $file)) {
    foreach ($line in Get-Content -LiteralPath $file -Encoding UTF8) {
        $name, $value = $line -split '=', 2
        $settings[$name] = $value
    }
}

$script = "$($settings['CORTEX_SCRIPTS'])/$program"
if ($settings['CORTEX_PYTHON'] -and (Test-Path -LiteralPath $script)) {
    $arguments = @($script) + $arguments
    if ($program -eq 'cortex-hook') { $arguments = @('-I', '-S') + $arguments }
    $program = $settings['CORTEX_PYTHON']
} elseif (-not (Get-Command $program -CommandType Application -ErrorAction SilentlyContinue)) {
    if ($program -eq 'cortex-hook') { exit 0 }
    [Console]::Error.WriteLine("cortex.ps1: Cortex Suite is not installed here. Run its install.ps1 -Workspace '$root'")
    exit 1
}
Push-Location -LiteralPath $folder
try { & $program @arguments } finally { Pop-Location }
exit $LASTEXITCODE
