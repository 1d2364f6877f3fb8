// Calls every function of the collectives header. Composing maps x -> scale * x + shift does not
// commute, so any mistake in the order shows.

#define CLTUNE_GROUP_SIZE GROUP
#define CLTUNE_COLLECTIVES_LOCAL USE_LOCAL
#include <cltune/collectives.h>

uint2 compose(uint2 first, uint2 then) {
  return (uint2)(first.x * then.x, first.y * then.x + then.y);
}

CLTUNE_DEFINE_COLLECTIVES(maps, uint2, compose, ((uint2)(1, 0)))
CLTUNE_DEFINE_TILES(maps, uint2, ITEMS)

#define ROW(number) results[(number)*GROUP + cltune_item()]

kernel void probe(global const uint2* input, global uint2* results, global uint2* tiles,
                  uint size) {
  local uint2 scratch[CLTUNE_SCRATCH];
  const uint2 mine = input[cltune_item()];
  uint2 total;
  ROW(0) = (uint2)(cltune_lanes(), CLTUNE_LOCAL);
  ROW(1) = maps_sub_group_reduce(mine, scratch);
  ROW(2) = maps_sub_group_scan_inclusive(mine, scratch);
  ROW(3) = maps_sub_group_scan_exclusive(mine, &total, scratch);
  ROW(4) = total;
  ROW(5) = maps_group_reduce(mine, scratch);
  ROW(6) = maps_group_scan_inclusive(mine, scratch);
  ROW(7) = maps_group_scan_exclusive(mine, &total, scratch);
  ROW(8) = total;
  ROW(9) = maps_team_reduce(mine, 4, scratch);
  ROW(10) = maps_team_reduce(mine, 64, scratch);

  local uint2 staging[CLTUNE_STAGING(ITEMS)];
  const uint2 fill = 7;
  const uint part = (cltune_item() - cltune_lane()) * ITEMS;
  const uint part_size = max(size, part) - part;
  uint2 items[ITEMS];
  maps_group_load(input, size, fill, items, staging);
  maps_group_store_striped(tiles, GROUP * ITEMS, items);
  maps_sub_group_store(tiles + GROUP * ITEMS + part, UINT_MAX, items, staging);
  maps_sub_group_load(input + part, part_size, fill, items, staging);
  for (uint k = 0; k < ITEMS; ++k) tiles[(2 * GROUP + cltune_item()) * ITEMS + k] = items[k];
  maps_group_store(tiles + 3 * GROUP * ITEMS, size, items, staging);
}
