<#
.SYNOPSIS
Installs Cortex Suite for this user and sets up a workspace. Set PYTHON to choose the interpreter.
.EXAMPLE
./install.ps1 -Workspace ~/code/app
#>
param([string]$Workspace, [switch]$Global, [switch]$AllowTools, [switch]$Force, [switch]$NoModifyPath)

$arguments = @()
if ($Workspace) {
    $arguments += $ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($Workspace).TrimEnd('\')
}
if ($Global) { $arguments += '--global' }
if ($AllowTools) { $arguments += '--allow-tools' }
if ($Force) { $arguments += '--force' }
if ($NoModifyPath) { $arguments += '--no-modify-path' }

foreach ($python in @($env:PYTHON, 'py', 'python3', 'python')) {
    if (-not $python -or -not (Get-Command $python -ErrorAction SilentlyContinue)) { continue }
    & $python -I -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>$null
    if ($LASTEXITCODE -eq 0) {
        & $python -I -X utf8 (Join-Path $PSScriptRoot 'lib/cortex_suite/install/bootstrap.py') @arguments
        exit $LASTEXITCODE
    }
}
[Console]::Error.WriteLine('install.ps1: Python 3.11 or newer is needed. Install it, or set PYTHON to where it is.')
exit 1
