"""Time `optdyn stream` from start to exit, on tables of 20 features and growing length.

Run it as `python benchmarks/stream.py [ROWS ...]`. The first, small run fills the compile cache.
"""

import argparse
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FEATURES = 20
BLOCK = 100_000


def write_tables(folder, rows):
    """A noisy linear relation among columns of very different offsets and scales."""
    import numpy as np
    import pyarrow as pa
    import pyarrow.csv
    import pyarrow.parquet

    generator = np.random.default_rng(0)
    weights, scales = generator.normal(size=FEATURES), np.geomspace(1, 1e4, FEATURES)
    schema = pa.schema({name: pa.float64() for name in [*(f"x{j}" for j in range(FEATURES)), "y"]})
    with (
        pyarrow.csv.CSVWriter(folder / "table.csv", schema) as text,
        pyarrow.parquet.ParquetWriter(folder / "table.parquet", schema) as parquet,
    ):
        for first in range(0, rows, BLOCK):
            signals = generator.normal(size=(min(BLOCK, rows - first), FEATURES))
            target = signals @ weights + generator.normal(size=len(signals))
            values = np.column_stack([(signals + 10) * scales, target]).round(4)
            block = pa.table(list(values.T), schema=schema)
            text.write_table(block)
            parquet.write_table(block)


def measure(path):
    """Wall seconds, CPU seconds and peak megabytes of one command."""
    program = Path(sys.executable).with_name("optdyn")
    command = [program, "stream", path, "--target", "y", "--out", path.parent / "out"]
    start = time.perf_counter()
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            log.seek(0)
            sys.exit(log.read())
    peak = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=int, nargs="*", default=[1_000_000, 10_000_000])
    print("| Rows | File | Wall (s) | CPU (s) | Peak memory (MB) |\n|---:|---|---:|---:|---:|")
    for rows in [1000, *parser.parse_args().rows]:
        with tempfile.TemporaryDirectory() as folder:
            # A child inherits its parent's peak memory, so this process stays small.
            writer = multiprocessing.Process(target=write_tables, args=(Path(folder), rows))
            writer.start()
            writer.join()
            for path in sorted(Path(folder).glob("table.*")):
                wall, cpu, peak = measure(path)
                kind = f"{path.suffix[1:]}, {path.stat().st_size / 1e6:,.1f} MB"
                print(f"| {rows:,} | {kind} | {wall:.1f} | {cpu:.1f} | {peak:.0f} |", flush=True)


if __name__ == "__main__":
    main()
