#!/usr/bin/env python
from elefrac_admin.cli import main

if __name__ == "__main__":
    main()
