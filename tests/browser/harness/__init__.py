"""What the browser tests share. They also use the scenarios' `support` package, which this puts on the path."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "scenario"))
