"""What to use in place of the commands and flags of rocprof-compute that wavescope lacks."""

COMMANDS = {
    "profile": (
        "`wavescope record -- PROGRAM` records with rocprofv3. You can also keep using "
        "`rocprof-compute profile`, and open its workload."
    ),
    "database": "wavescope needs no database. `wavescope PATH` opens a profile where it lies.",
}

_ADVICE = {
    "--gui --random-port": "--tui opens the explorer in this terminal, with no browser or port.",
    "--output-format": "Use --format text, json, csv, markdown or parquet, with -o FILE.",
    "--output-name": "Use -o FILE.",
    "--save-dfs": "Use --format csv -o FILE; --table picks the table.",
    "--cols": "Use --format csv or --format json, and pick the columns there.",
    "--include-cols": "--format json has every field, and `wavescope metrics ID` gives a description.",
    "-g --debug --debug-single-metric": (
        "`wavescope metrics ID` shows a metric's formula, and the explorer (--tui) its counters' values."
    ),
    "--debug-table-view": "-b ID prints plain tables.",
    "--dependency --debug-verify-deps": "`pip check` verifies the installation.",
    "--kernel-verbose": "Names are shortened to unique labels; --list-stats --format csv has them in full.",
    "--report-diff": "`wavescope diff BASE NEW` ranks what moved, and --fail-over PCT sets a limit.",
    "--list-available-metrics": "Use `wavescope analyze -p PATH --list-metrics`.",
    "--list-blocks": "`wavescope metrics --device ARCH` lists the metrics by block.",
    "--list-sets": "Use `wavescope metrics --sets`.",
    "--list-nodes --spatial-multiplexing": "Ranks open together, and --view spread lists them.",
    "--nodes": "Use --rank N, or give one node's folder as the path.",
    "-R": "Use --view roofline --roofline-data-type TYPE.",
    "--sort": "--view roofline plots kernels, and -d narrows it to dispatches.",
    "--pc-sampling --pc-sampling-sorting-type --pc-sampling-rows": "Use --view code.",
    "--list-torch-operators --list-triton-operators": "Use --table operators.",
    "--torch-operator --triton-operator": "Use --range NAME, which takes operators too.",
    "--membw-analysis": "Use --view memory, or -b 17.",
    "--experimental": "Leave it out: no feature needs it.",
    "-s --specs": "Press i in the explorer (--tui), or read `device` in --format json.",
    "-q --quiet -V -VV -VVV --verbose": "Leave it out: there is no log, and warnings end the report.",
    "-v --version": "Use `wavescope --version`.",
}
FLAGS = {flag: advice for flags, advice in _ADVICE.items() for flag in flags.split()}
