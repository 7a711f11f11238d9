"""One module or folder for each teaching platform: its download, its gradebook and its feedback."""
