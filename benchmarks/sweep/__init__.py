"""Every feature through every interface, at three sizes and on awkward inputs."""
