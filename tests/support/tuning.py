"""A synthetic file of CLBlast's tuning database."""

LONG = "AMD Radeon with a name that goes on for well over fifty characters"
SINGLE = f"""// Synthetic. A "quote, a {{ brace and a DatabaseEntry in a comment.
namespace clblast {{ /* two
lines */
const DatabaseEntry XgemmSingle = {{
  "Xgemm", Precision::kSingle, {{"KWG", "MDIMC", "MWG", "NDIMC", "NWG", "SA", "SB"}}, {{
    {{ kDeviceTypeCPU, "AMD", {{{{"default", {{{{kDeviceNameDefault, Params{{1,1,1,1,1,0,0}} }} }} }} }} }},
    {{ kDeviceTypeGPU, "AMD", {{
      {{ "default", {{
        {{ Name{{"{LONG[:50]}"}}, Params{{ 8, 4, 32, 4, 32, 0, 0, 0, 0 }} }},
        {{ kDeviceNameDefault, Params{{ 32, 8, 64, 8, 64, 1, 1 }} }},
      }} }},
      {{ "gfx90a:sramecc+:xnack-", {{
        {{ Name{{"AMD Instinct MI210      "}}, Params{{ 16, 16, 128, 16, 64, 1, 1 }} }},
        {{ kDeviceNameDefault, Params{{ 16, 16, 64, 8, 64, 1, 0 }} }},
      }} }},
    }} }},
    {{ kDeviceTypeGPU, "NVIDIA", {{{{"SM8.0", {{{{Name{{"A100"}}, Params{{2,2,2,2,2,0,0}} }} }} }} }} }},
    {{ kDeviceTypeAll, "default", {{{{"default", {{{{kDeviceNameDefault, Params{{8,8,8,4,8,0,1}}}}}}}}}}}},
  }}
}};
}}
"""
