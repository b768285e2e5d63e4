"""The passes, in the order in which they run."""

import ollvm_bcf
import ollvm_calls
import ollvm_constants
import ollvm_fla
import ollvm_strings
import ollvm_sub

PASSES = [
    ollvm_strings.PASS,
    ollvm_constants.PASS,
    ollvm_sub.PASS,
    ollvm_bcf.PASS,
    ollvm_fla.PASS,
    # Last, since flattening cannot reroute a computed branch.
    ollvm_calls.PASS,
]
