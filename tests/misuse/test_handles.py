"""Handles that only C can make."""


def test_an_object_without_a_seal_is_not_an_absent_handle(work):
    script = """
        @ctx.editor(phases.DRIVER_BUILD_JOBS)
        def add(frame):
            command = abi.NevercStringList((ctypes.c_char_p * 1)(b"true"), 1)
            none, forged = abi.NevercStringList(), abi.NevercJob(8, 0)
            arguments = (frame.ffi.handle, command, none, none, forged, abi.NevercJob())
            ffi.require_ok(driver.DRIVER.query(frame.ffi).call("AddJob", *arguments))
    """
    header = """
        import ctypes
        from neverc_plugin import abi, ffi
        from neverc_plugin.domains import driver
    """
    work.write("main.c", "")
    errors = work.neverc_error(work.plugin(script, header=header), "-c", "main.c")
    assert "argument 'before': expected a Job, got the null handle" in errors
