// Encoders for chosen opcodes.
#ifndef NEVERC_MC_PROVIDER_H
#define NEVERC_MC_PROVIDER_H

#include "neverc/mc/core.h"

/// Encodes some opcodes. It provides `mc.encode` for them.
typedef struct NevercEncoderDescriptor {
  size_t StructSize;
  /// Opcodes of either target.
  NevercStringList Opcodes;
  /// Gives the bytes, under the rules of `set_encoding`, or none to keep LLVM's.
  NevercStatus (*Encode)(void *user_data, NevercFrame frame, NevercMCInstruction instruction,
                         NEVERC_OPTIONAL NevercBytes *data);
  void *UserData;
} NevercEncoderDescriptor;

/// Override the encoding of chosen opcodes.
NEVERC_TABLE(NevercMCProviderAPI, MC_PROVIDER, mc.PROVIDER, 1) {
  NevercTableHeader Header;

  /// Adds an encoder. An opcode can have only one.
  NEVERC_METHOD(encoder)
  NEVERC_REGISTERS
  NevercStatus (*RegisterEncoder)(NevercContext context, const NevercEncoderDescriptor *encoder);
};

#endif
