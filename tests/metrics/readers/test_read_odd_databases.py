"""One odd row of a database costs only that row, and each record is taken for what it is."""

import random
import sqlite3
from contextlib import closing

import pytest
from support.reading import report
from support.runs import write_csv
from support.traces import TRACERS, training

from wavescope.arch.devices.device import resolve_device

ODD = [None, "text", "1,2", "", 0.5, 1e300, b"\xff\xfe", 987654321]
TABLES = {
    "rocpd": ("kernel_dispatch", "event", "region", "memory_copy", "info_kernel_symbol", "info_agent"),
    "rpd": ("op", "api", "api_ops", "copyapi"),
}


def change(path, statement, *values):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(statement, values).fetchall()


RPD = """
    CREATE TABLE rocpd_string (id INTEGER PRIMARY KEY, string);
    INSERT INTO rocpd_string VALUES
        (1, ''), (2, 'solve'), (3, 'KernelExecution'), (4, 'CopyHostToDevice'), (5, 'hipLaunchKernel');
    CREATE TABLE rocpd_op (id INTEGER PRIMARY KEY, gpuId, queueId, start, `end`, description_id, opType_id);
    WITH RECURSIVE ids(n) AS (SELECT 1 UNION SELECT n + 1 FROM ids WHERE n < 8)
    INSERT INTO rocpd_op SELECT n, 3, 0, n * 100000, n * 100000 + 50000, 2 - n % 2, 3 + n % 2 FROM ids;
    CREATE TABLE rocpd_api (id INTEGER PRIMARY KEY, pid, tid, start, `end`, apiName_id);
    INSERT INTO rocpd_api SELECT id, 7, 7, start - 900, start - 100, 5 FROM rocpd_op;
    CREATE TABLE rocpd_api_ops AS SELECT id AS api_id, id AS op_id FROM rocpd_op;
    CREATE TABLE rocpd_copyapi AS SELECT id AS api_ptr_id, 64 AS size FROM rocpd_op WHERE opType_id = 4;
    CREATE VIEW api AS SELECT a.*, string AS apiName, '' AS args
        FROM rocpd_api a JOIN rocpd_string s ON s.id = apiName_id;
"""


def database_of(tracer, folder):
    """Synthetic. The one of rpd has four kernels and four copies, of 50 µs each."""
    if tracer == "rpd":
        folder.mkdir()
        with closing(sqlite3.connect(folder / "trace.rpd")) as database:
            database.executescript(RPD)
        return folder / "trace.rpd"
    path = TRACERS[tracer](folder, training())
    return path if path.is_file() else next(path.iterdir())


def table_of(path, name):
    tables = change(path, "SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY length(name)")
    return next((table for (table,) in tables if table.startswith(f"rocpd_{name}")), None)


def calls(result):
    return sum(kernel["dispatches"] for kernel in result["kernels"])


def codes(result):
    return {warning["code"] for warning in result["warnings"]}


@pytest.mark.parametrize("tracer", TABLES)
@pytest.mark.slow
def test_one_odd_cell_costs_at_most_its_row(tmp_path, tracer):
    rng = random.Random(21)
    whole = calls(report(database_of(tracer, tmp_path / "whole")))
    for trial in range(30):
        path = database_of(tracer, tmp_path / str(trial))
        table = rng.choice([table for name in TABLES[tracer] if (table := table_of(path, name))])
        column = rng.choice([row[1] for row in change(path, f"PRAGMA table_info({table})") if not row[5]])
        row, odd = rng.choice(change(path, f"SELECT rowid FROM {table}"))[0], rng.choice(ODD)
        change(path, f"UPDATE {table} SET `{column}` = ? WHERE rowid = ?", odd, row)
        result = report(path)
        lost = whole - calls(result)
        assert lost == 0 or (lost == 1 and "lost-records" in codes(result)), (table, column, odd)


@pytest.mark.parametrize(
    ("tracer", "name"), [("rocpd", "pmc_event"), ("rocpd", "info_pmc"), ("rpd", "api_ops"), ("rpd", "api")]
)
@pytest.mark.slow
def test_an_optional_table_may_be_absent(tmp_path, tracer, name):
    path = database_of(tracer, tmp_path / "trace")
    whole = calls(report(path))
    change(path, f"DROP TABLE {table_of(path, name)}")
    assert calls(report(path)) == whole


@pytest.mark.slow
def test_rpd_on_rocm_7_has_its_copies_on_the_gpu_of_the_kernels(tmp_path):
    path = database_of("rpd", tmp_path / "trace")
    change(path, "UPDATE rocpd_string SET string = 'MEMORY_COPY_HOST_TO_DEVICE' WHERE string LIKE 'Copy%'")
    copies = "SELECT id FROM rocpd_string WHERE string LIKE 'MEMORY_COPY%'"
    change(path, f"UPDATE rocpd_op SET gpuId = CASE WHEN opType_id IN ({copies}) THEN 0 ELSE 3 END")
    (run,) = report(path)["run"]
    assert (run["gpu"], run["exposed_copy_ns"]) == (3, 200_000)
    change(path, "UPDATE rocpd_op SET gpuId = 4 WHERE id = 8")
    result = report(path)
    assert {run["gpu"] for run in result["run"]} == {3, 4}
    assert sum(run["exposed_copy_ns"] for run in result["run"]) == 200_000
    assert "device-assumed" in codes(result)


def test_an_operation_of_an_unknown_kind_is_counted(tmp_path):
    path = database_of("rpd", tmp_path / "trace")
    change(path, "UPDATE rocpd_string SET string = 'Teleport' WHERE string LIKE 'Copy%'")
    assert "lost-records" in codes(report(path))


@pytest.mark.parametrize("column", ["value", "pmc_id"])
@pytest.mark.parametrize("odd", [None, "1,2", b"\xff"])
@pytest.mark.slow
def test_an_odd_counter_value_is_counted_as_lost(tmp_path, column, odd):
    path = database_of("rocpd", tmp_path / "trace")
    change(path, f"INSERT INTO {table_of(path, 'info_pmc')} VALUES (7, 'SQ_WAVES')")
    readings = table_of(path, "pmc_event")
    change(path, f"UPDATE {readings} SET pmc_id = 7")
    assert "lost-records" not in codes(report(path))
    change(path, f"UPDATE {readings} SET {column} = ?", odd)
    assert "lost-records" in codes(report(path))


def test_the_drivers_events_do_not_turn_ranks_into_passes(shared):
    assert len(report(shared / "cases/outside/driver-event.db")["run"]) == 2


@pytest.mark.parametrize(("workgroup", "names"), [(0, {"solve"}), (64, {"solve", "Marker"})])
def test_a_marker_is_no_kernel_unless_it_has_a_launch_size(tmp_path, workgroup, names):
    rows = [
        {
            "Index": n,
            "KernelName": name,
            "grd": 4 * size,
            "wgr": size,
            "BeginNs": 100 + 10 * n,
            "EndNs": 105 + 10 * n,
        }
        for n, (name, size) in enumerate([("Marker", workgroup), ("solve", 64)])
    ]
    assert {
        kernel["name"] for kernel in report(write_csv(tmp_path / "results.csv", rows))["kernels"]
    } == names


def test_barrier_packets_are_not_among_a_summarys_kernels(tmp_path):
    path = tmp_path / "results.stats.csv"
    path.write_text(
        "Name,Calls,TotalDurationNs,AverageNs,Percentage\n<barrier packet>,2,80,40,80\nsolve,1,20,20,20\n"
    )
    assert [kernel["name"] for kernel in report(path)["kernels"]] == ["solve"]


@pytest.mark.parametrize(
    ("version", "cus", "arch"),
    [
        ("9.0", 104, "gfx90a"),
        ("9.0", 120, "gfx908"),
        ("9.0", 60, None),
        ("9.4", 38, "gfx942"),
        ("10.3", 40, None),
    ],
)
def test_a_generic_name_is_resolved_from_its_version_and_cus(version, cus, arch):
    record = {"gpu_model": "AMD Radeon Graphics", "compute_version": version, "cu_per_gpu": str(cus)}
    assert resolve_device(record)[0].arch == arch


@pytest.mark.parametrize(
    ("record", "model", "peak"),
    [
        ({"gpu_chip_id": "0x73a1"}, "V620", 512),
        ({"gpu_chip_id": "0x7449"}, "W7800-48GB", 864),
        ({"gpu_model": "AMD Radeon Pro W7800 48GB"}, "W7800-48GB", 864),
    ],
)
def test_radeon_pro_models(record, model, peak):
    device = resolve_device(record)[0]
    assert (device.model, device.hbm_peak) == (model, peak)
