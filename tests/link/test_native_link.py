"""A plugin in C steers the link and reads its results."""

from tests.link.linking import PROGRAM, addresses

PLUGIN = r"""
#include <neverc/link/core.h>
#include <neverc/link/phase.h>
#include <neverc/link/registrar.h>
#include <neverc/phases.h>
#include <neverc/plugin.h>
#include <stdio.h>

static const NevercCoreAPI *core;
static const NevercLinkAPI *links;
static const NevercLinkPhaseAPI *stages;

static NevercStatus keep(void *name, NevercFrame frame, NevercLink link) {
  return stages->Keep(link, name);
}

static NevercStatus locate(void *name, NevercFrame frame, NevercLink link) {
  NevercLinkSymbol symbol;
  uint64_t address;
  NEVERC_TRY(links->FindSymbol(link, name, &symbol));
  NEVERC_TRY(links->GetSymbolAddress(symbol, &address));
  printf("%llu", (unsigned long long)address);
  return NEVERC_STATUS_OK;
}

static NevercStatus start(void *data, NevercContext context) {
  const NevercLinkRegistrarAPI *registrar;
  NEVERC_TRY(NEVERC_QUERY(core, LINK, &links));
  NEVERC_TRY(NEVERC_QUERY(core, LINK_PHASE, &stages));
  NEVERC_TRY(NEVERC_QUERY(core, LINK_REGISTRAR, &registrar));
  NevercLinkPassDescriptor early = {sizeof early, NEVERC_PHASE_LINK_GC, keep, "spare"};
  NevercLinkPassDescriptor late = {sizeof late, NEVERC_PHASE_LINK_POST_EMIT, locate, "spare"};
  NEVERC_TRY(registrar->RegisterPass(context, &early));
  NEVERC_TRY(registrar->RegisterPass(context, &late));
  return registrar->NeedResults(context, NEVERC_PHASE_LINK_LAYOUT);
}

const NevercPluginDescriptor *neverc_plugin_entry(const NevercCoreAPI *api) {
  static const NevercPluginDescriptor plugin = {
      NEVERC_PLUGIN_HEADER, .Id = "test.spare", .Name = "Spare", .Version = "1.0.0",
      .Register = start};
  core = api;
  return &plugin;
}
"""


def test_a_kept_member_is_found_in_the_map(program):
    result = program.neverc(program.c_plugin(PLUGIN), *PROGRAM, "-Wl,--gc-sections")
    assert int(result.stdout) == addresses(program)["spare"]
