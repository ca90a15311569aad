"""Lyapunov functions, certificates, regret and the Adam ODE."""
