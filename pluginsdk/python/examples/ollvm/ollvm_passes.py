"""The passes, in the order in which they run."""

import ollvm_bcf
import ollvm_fla
import ollvm_sub

PASSES = [
    ollvm_sub.PASS,
    ollvm_bcf.PASS,
    ollvm_fla.PASS,
]
