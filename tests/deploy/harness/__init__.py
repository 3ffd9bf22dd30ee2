"""What the deployment tests share. They also use the scenarios' support package."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scenario"))
