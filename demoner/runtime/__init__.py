"""What every part needs to run: notices, devices, processes, files and the Hub."""
