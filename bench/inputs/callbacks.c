// A callback from each table that only registers. callbacks.py does the same from Python.
#include <neverc/link/registrar.h>
#include <neverc/lto/registrar.h>
#include <neverc/mc/provider.h>
#include <neverc/object/format.h>
#include <neverc/plugin.h>

static const NevercCoreAPI *core;

static NevercStatus encode(void *, NevercFrame, NevercMCInstruction, NevercBytes *) {
  return NEVERC_STATUS_OK;
}

static NevercStatus write_image(void *, NevercFrame, NevercObjectFile, NevercBytes *data) {
  *data = (NevercBytes){};
  return NEVERC_STATUS_OK;
}

static NevercStatus see_link(void *, NevercFrame, NevercLink) {
  return NEVERC_STATUS_OK;
}

static NevercStatus see_program(void *, NevercFrame, NevercIRModule) {
  return NEVERC_STATUS_OK;
}

static NevercStatus register_all(void *, NevercContext context) {
  const NevercMCProviderAPI *encoders;
  const NevercObjectFormatAPI *formats;
  const NevercLinkRegistrarAPI *link;
  const NevercLTORegistrarAPI *lto;
  NEVERC_TRY(NEVERC_QUERY(core, MC_PROVIDER, &encoders));
  NEVERC_TRY(NEVERC_QUERY(core, OBJECT_FORMAT, &formats));
  NEVERC_TRY(NEVERC_QUERY(core, LINK_REGISTRAR, &link));
  NEVERC_TRY(NEVERC_QUERY(core, LTO_REGISTRAR, &lto));
  NevercEncoderDescriptor encoder = {
      sizeof encoder, {(const char *[]){"MOV32rm"}, 1}, encode, NULL};
  NevercObjectWriterDescriptor writer = {sizeof writer, "empty", ".empty", write_image, NULL};
  NevercLinkPassDescriptor link_pass = {sizeof link_pass, NEVERC_PHASE_LINK_GC, see_link, NULL};
  NevercLTOWholeProgramPassDescriptor pass = {sizeof pass, NEVERC_PHASE_LTO_PRE_OPT, see_program,
                                              NULL};
  NEVERC_TRY(encoders->RegisterEncoder(context, &encoder));
  NEVERC_TRY(formats->RegisterWriter(context, &writer));
  NEVERC_TRY(link->RegisterPass(context, &link_pass));
  return lto->RegisterWholeProgramPass(context, &pass);
}

const NevercPluginDescriptor *neverc_plugin_entry(const NevercCoreAPI *host) {
  static const NevercPluginDescriptor plugin = {
      NEVERC_PLUGIN_HEADER, .Id = "org.neverc.bench.callbacks", .Name = "Callbacks",
      .Version = "1.0.0", .Register = register_all};
  core = host;
  return &plugin;
}
