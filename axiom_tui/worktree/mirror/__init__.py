"""The parts of a repository that `worktree.repository` copies. No git runs in the copy."""
