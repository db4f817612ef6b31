"""What runs the models and keeps the files: the hub, the device, ONNX graphs and threads."""
