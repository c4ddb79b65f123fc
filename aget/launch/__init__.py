"""Starts jobs: from disk when that is enough, else through a spider."""
