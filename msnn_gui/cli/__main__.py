import sys

from msnn_gui.cli import main

sys.exit(main())
