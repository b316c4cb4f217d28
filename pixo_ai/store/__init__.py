"""Run folders, manifests, atomic writes and the files that ship with the package."""
