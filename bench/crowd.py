"""Starts many copies of a command at once, and prints the peak of their total PSS in MB.

python3 bench/crowd.py COUNT COMMAND...
"""

import os
import re
import subprocess
import sys
import time
from pathlib import Path

PSS = re.compile(rb"^Pss: +(\d+) kB", re.MULTILINE)


def kilobytes(process: subprocess.Popen[bytes]) -> int:
    try:
        return sum(map(int, PSS.findall(Path(f"/proc/{process.pid}/smaps_rollup").read_bytes())))
    except ProcessLookupError:
        return 0


def main() -> None:
    count, *command = sys.argv[1:]
    gate, opener = os.pipe()
    # They yield to this process, so that it samples often.
    waiting = ["nice", "-n19", "sh", "-c", 'read -r _; exec "$@"', "sh", *command]
    crowd = [subprocess.Popen(waiting, stdin=gate) for _ in range(int(count))]
    os.close(opener)
    peak = 0
    while running := [process for process in crowd if process.poll() is None]:
        peak = max(peak, sum(map(kilobytes, running)))
        time.sleep(0.02)
    if any(process.returncode for process in crowd):
        sys.exit("a command failed")
    print(peak / 1024)


if __name__ == "__main__":
    main()
