"""Functions that the tests send to the rig's Python, where ttnn is."""

from dataclasses import replace


def time_as_on_a_card(device, program, baseline, request):
    """The times are the simulator's, so nothing stores them."""
    timer = device._timer
    timer._info = replace(device.info, times="measured")
    try:
        return device.time(program, baseline, request)
    finally:
        timer._info = device.info


def time_a_scripts_descriptor(device, inline_source, relative_source, request):
    """Gives the count, and whether the descriptor and the next address in L1 are as they were."""
    import ttnn

    def tensor():
        shape = ttnn.Shape([1, 16])
        return ttnn.allocate_tensor_on_device(
            shape, ttnn.uint32, ttnn.ROW_MAJOR_LAYOUT, device._device, ttnn.L1_MEMORY_CONFIG
        )

    def kernel(source, source_type, config):
        cores = ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(1, 1), ttnn.CoreCoord(1, 1))])
        args = ttnn.RuntimeArgs()
        args[1][1] = [4000]
        return ttnn.KernelDescriptor(source, source_type, cores, runtime_args=args, config=config)

    kinds = ttnn.KernelDescriptor.SourceType
    descriptor = ttnn.ProgramDescriptor(
        kernels=[
            kernel(inline_source, kinds.SOURCE_CODE, ttnn.WriterConfigDescriptor()),
            kernel(relative_source, kinds.FILE_PATH, ttnn.ReaderConfigDescriptor()),
        ]
    )
    operand, address = tensor(), tensor().buffer_address()
    counters = device.time_descriptor([operand], descriptor, request).observations.counters
    sources = [each.kernel_source for each in descriptor.kernels]
    return counters["simulated_cycles"], (sources, tensor().buffer_address()) == (
        [inline_source, relative_source],
        address,
    )


def cloning_op(ttnn, tensors):
    assert tensors["src"].dtype == ttnn.bfloat16
    return {"dst": ttnn.clone(tensors["src"])}


def misnaming_op(ttnn, tensors):
    return {"dts": tensors["src"]}


def chips_seen(device):
    """The PCI addresses of the chips that ttnn has taken."""
    import ttnn
    import yaml

    with open(ttnn._ttnn.cluster.serialize_cluster_descriptor()) as described:
        return list(yaml.load(described, yaml.BaseLoader)["chip_pci_bdfs"].values())


def config_field(device, program, name):
    from xbench.devices.ttnn.descriptors import describe_program

    return getattr(describe_program(program, {}, device.info).kernels[0].config, name)


def swap_raw(device, places, address, words):
    """Gives what was there."""
    before = device.raw.read(places, address, 4 * words.shape[1]).copy()
    device.raw.write(places, address, words.view("uint8"))
    return before.view("uint32")
