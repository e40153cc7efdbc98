from elefrac_admin.cli import main

main()
