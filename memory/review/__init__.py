"""Whether a draft lands or waits for the person. It compares text and uses no model. Start at `holds.py`."""
