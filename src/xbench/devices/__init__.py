"""The Device protocol, and the devices that ttnn opens."""
