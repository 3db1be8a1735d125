from pathlib import Path

from gpupools.program import main

main(Path(__file__).parent)
