"""Print the speed tables of docs/speed.md. Usage: python -m benchmarks.speed [TEXT IN A ROW]"""

import sys

from benchmarks import ranking
from benchmarks.timing import run

if __name__ == "__main__":
    wanted = " ".join(sys.argv[1:])
    run([race for race in ranking.RACES if wanted in race.work])
    if not wanted:
        print(f"\n{ranking.memory()}")
