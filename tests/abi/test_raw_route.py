"""The C tables and callbacks through ctypes."""

import pytest

HEADER = """
    import ctypes
    from neverc_plugin import abi, domains, ffi
    from neverc_plugin.domains import core, ir
    from neverc_plugin.ffi import bind_callbacks, require_ok
"""


def run(work, register, methods="", **options):
    work.write("a.c", "int main(void) { return 0; }")
    return work.neverc(work.plugin(register, methods, header=HEADER), "-c", "a.c", **options)


def test_every_slot_of_every_table_is_reachable(work):
    printed = run(
        work,
        """
        for interface in domains.ALL_INTERFACES:
            table = interface.query(ctx.ffi)
            slots = [name for name, _ in interface.struct._fields_[1:]]
            assert slots and all(callable(table.function(slot)) for slot in slots)
            print(interface.name)
        """,
    ).stdout
    listed = work.neverc("--list-interfaces").stdout.splitlines()
    assert printed.split() == [line.split()[0] for line in listed]


def test_every_callback_field_has_a_working_trampoline(work):
    printed = run(
        work,
        """
        for record, field in CALLBACK_FIELDS:
            self.exercise(ctx.ffi, record, field)
        print(len(CALLBACK_FIELDS))
        """.replace("CALLBACK_FIELDS", "ffi.CALLBACK_FIELDS"),
        """
        def exercise(self, scope, record, field):
            spellings = [spelling for _, spelling in abi.members_of(record + field)[2:]]
            types = [abi.type_of(spelling.lstrip("&*")) for spelling in spellings]
            sent = [self.sample(each, index) for index, each in enumerate(types)]
            pointed = [each() if s[0] == "*" else v for s, each, v in zip(spellings, types, sent)]
            arguments = [ctypes.pointer(v) if s[0] in "&*" else v
                         for s, v in zip(spellings, pointed)]

            def check(inner, handle, *received):
                assert bytes(inner.handle) == bytes(handle) == bytes(scope.handle)
                for spelling, value, got in zip(spellings, sent, received, strict=True):
                    if spelling[0] == "*":
                        ctypes.memmove(got, ctypes.byref(value), ctypes.sizeof(value))
                    elif isinstance(value, ctypes.Structure):
                        whole = got.contents if spelling[0] == "&" else got
                        assert self.fields(whole) == self.fields(value)
                    else:
                        assert got == value.value

            def call(function):
                descriptor = getattr(abi, record)()
                bind_callbacks(scope, descriptor, {field: function})
                return getattr(descriptor, field)(descriptor.UserData, scope.handle, *arguments)

            require_ok(call(check))
            assert [bytes(each) for each in pointed] == [bytes(each) for each in sent], record
            assert call(lambda *_: 1 / 0) == abi.NEVERC_STATUS_PLUGIN_EXCEPTION
            assert call(lambda *_: abi.NEVERC_STATUS_FAILED) == abi.NEVERC_STATUS_FAILED

        def sample(self, kind, index):
            if kind is ctypes.c_char_p:
                return kind(b"text %d" % index)
            if kind is ctypes.c_bool:
                return kind(True)
            return kind.from_buffer_copy(bytes(range(index + 1, index + 1 + ctypes.sizeof(kind))))

        def fields(self, record):
            places = [getattr(type(record), name) for name, _ in record._fields_]
            return [bytes(record)[place.offset :][: place.size] for place in places]
        """,
    ).stdout
    assert int(printed) >= 11


def test_a_raw_interceptor(work):
    result = run(
        work,
        """
        scope = ctx.ffi
        descriptor = abi.NevercInterceptorDescriptor(Phase=abi.NEVERC_PHASE_DRIVER_EXECUTE_JOB)
        bind_callbacks(scope, descriptor, {"Callback": self.wrap})
        require_ok(core.CORE.query(scope).call("RegisterInterceptor", scope.handle, descriptor))
        """,
        """
        def wrap(self, scope, frame, handle):
            kind = ctypes.c_char_p()
            any_handle = abi.NevercHandle(frame.Object, frame.Seal)
            require_ok(core.CORE.query(scope).call("GetHandleKind", any_handle, kind))
            proceed = ffi.OneShotContinuation(scope, handle)
            print(kind.value, scope.objects.phase, proceed())
            proceed()
        """,
        status=1,
    )
    assert result.stdout == "b'NevercFrame' neverc.driver.execute_job True\n"
    assert "a continuation can be called only once" in result.stderr
    assert 'plugin.py", line' in result.stderr


def test_a_raw_transaction_rolls_back_on_an_exception(work):
    printed = run(
        work,
        "ctx.function_pass(phases.IR_PASS_PRE_OPT, fn=self.edit)",
        """
        def edit(self, frame, function):
            table, before = ir.BUILDER.query(frame.ffi), str(function)
            for fails in (True, False):
                builder = abi.NevercIRBuilder()
                handle = ffi.handle_of(function, abi.NevercIRFunction)
                require_ok(table.call("EditFunction", handle, builder))
                try:
                    with ffi.Transaction(table, builder):
                        ffi.object_of(builder).alloca("i64")
                        assert not fails
                except AssertionError:
                    pass
                print(str(function) == before)
        """,
    ).stdout
    assert printed == "True\nFalse\n"


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("'CheckCancelled', abi.NevercScope(1, 2)", "STALE_HANDLE CORE.CheckCancelled scope"),
        ("'CheckCancelled', abi.NevercScope()", "INVALID_ARGUMENT CORE.CheckCancelled scope"),
        ("'GetWhen', me, ctypes.c_char_p()", "WRONG_KIND CORE.GetWhen frame"),
        ("'GetTaskId', me, None", "INVALID_ARGUMENT CORE.GetTaskId id"),
        ("'GetState', me, 9, ctypes.c_void_p()", "INVALID_ARGUMENT CORE.GetState level"),
        (
            "'RegisterOption', me, abi.NevercOptionDescriptor(8)",
            "INVALID_ARGUMENT CORE.RegisterOption option",
        ),
        (
            "'RegisterOption', me, abi.NevercOptionDescriptor(800)",
            "VERSION_MISMATCH CORE.RegisterOption None",
        ),
        ("'ReleaseResults', 1 << 40", "INVALID_ARGUMENT CORE.ReleaseResults mark"),
        (
            "'QueryInterface', b'CORE', 99, 0, ctypes.c_void_p()",
            "VERSION_MISMATCH CORE.QueryInterface None",
        ),
        (
            "'QueryInterface', b'CORE', 1, 9999, ctypes.c_void_p()",
            "VERSION_MISMATCH CORE.QueryInterface None",
        ),
        (
            "'QueryInterface', b'KORE', 1, 0, ctypes.c_void_p()",
            "NOT_FOUND CORE.QueryInterface None",
        ),
    ],
)
def test_errors_name_the_slot_and_the_argument(work, call, expected):
    status, _, rest = expected.partition(" ")
    printed = run(
        work,
        f"""
        me = ctx.ffi.handle
        try:
            require_ok(core.CORE.query(ctx.ffi).call({call}))
        except ffi.NevercError as error:
            assert error.status == abi.NEVERC_STATUS_{status}
            print(error.slot, error.argument)
        """,
    ).stdout
    assert printed == f"{rest}\n"


def test_scopes_tables_and_transactions_say_what_they_are(work):
    register = "print(ctx.ffi, ffi.Transaction(table := ir.BUILDER.query(ctx.ffi), None), table)"
    assert run(work, register).stdout == (
        "<Scope of <Context test.plugin>> <Transaction of IR_BUILDER, open> <Table IR_BUILDER>\n"
    )
