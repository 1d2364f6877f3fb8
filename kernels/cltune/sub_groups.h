// Sub-groups on any device: inline PTX on NVIDIA, the built-ins where they can shuffle, and else
// runs of 32 work-items that talk through local memory.
//
// Needs:    CLTUNE_GROUP_SIZE         the work-items of a one-dimensional work-group
// Takes:    CLTUNE_COLLECTIVES_LOCAL  1 uses local memory, whatever the device has
// Defines:  CLTUNE_PTX, CLTUNE_SUB_GROUPS, CLTUNE_LOCAL  1 for the way that was chosen, else 0

#ifndef CLTUNE_SUB_GROUPS_H
#define CLTUNE_SUB_GROUPS_H

#ifndef CLTUNE_GROUP_SIZE
#error "define CLTUNE_GROUP_SIZE, the work-items of a work-group, before this include"
#endif

#if CLTUNE_GROUP_SIZE == 1 || CLTUNE_COLLECTIVES_LOCAL
#define CLTUNE_PTX 0
#define CLTUNE_SUB_GROUPS 0
#elif defined(__NV_CL_C_VERSION) || defined(cl_nv_pragma_unroll)
#define CLTUNE_PTX 1
#define CLTUNE_SUB_GROUPS 0
#elif defined(cl_intel_subgroups) && defined(cl_amd_media_ops)
// Oclgrind's compiler claims every vendor's extensions, and has no sub-groups.
#define CLTUNE_PTX 0
#define CLTUNE_SUB_GROUPS 0
#elif defined(cl_intel_subgroups) ||     \
    (defined(cl_khr_subgroup_shuffle) && \
     (defined(__opencl_c_subgroups) ||   \
      (defined(cl_khr_subgroups) && __OPENCL_C_VERSION__ >= 200)))
#define CLTUNE_PTX 0
#define CLTUNE_SUB_GROUPS 1
#else
#define CLTUNE_PTX 0
#define CLTUNE_SUB_GROUPS 0
#endif

// A lone work-item needs none of the three.
#define CLTUNE_LOCAL (CLTUNE_GROUP_SIZE > 1 && !CLTUNE_PTX && !CLTUNE_SUB_GROUPS)

#if CLTUNE_SUB_GROUPS && !defined(cl_intel_subgroups) && defined(cl_khr_subgroups)
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif

#define CLTUNE_FUNCTION static inline __attribute__((always_inline))

// Unrolling keeps a GPU's arrays in registers. A lone work-item's are long, and stay in its cache.
#if CLTUNE_GROUP_SIZE > 1
#define CLTUNE_UNROLL _Pragma("unroll")
#else
#define CLTUNE_UNROLL _Pragma("unroll 1")
#endif

CLTUNE_FUNCTION uint cltune_item(void) {
  return (CLTUNE_GROUP_SIZE) == 1 ? 0 : (uint)get_local_id(0);
}

// The work-items of a full sub-group: a power of two.
CLTUNE_FUNCTION uint cltune_lanes(void) {
#if CLTUNE_SUB_GROUPS
  // A work-group that is smaller than the hardware's width may be reported as it is.
  return 1u << (32 - clz(get_max_sub_group_size() - 1));
#else
  return (CLTUNE_GROUP_SIZE) == 1 ? 1 : 32;
#endif
}

CLTUNE_FUNCTION uint cltune_lane(void) {
  return cltune_item() & (cltune_lanes() - 1);
}

CLTUNE_FUNCTION uint cltune_sub_group(void) {
  return cltune_item() / cltune_lanes();
}

CLTUNE_FUNCTION uint cltune_sub_group_count(void) {
  return (CLTUNE_GROUP_SIZE + cltune_lanes() - 1) / cltune_lanes();
}

// The work-items of this sub-group. Only the last one can have fewer than cltune_lanes().
CLTUNE_FUNCTION uint cltune_sub_group_size(void) {
  if ((CLTUNE_GROUP_SIZE) % cltune_lanes() == 0) return cltune_lanes();
  return min(cltune_lanes(), CLTUNE_GROUP_SIZE - (cltune_item() - cltune_lane()));
}

#if CLTUNE_PTX
CLTUNE_FUNCTION uint cltune_lane_mask(void) {
  return 0xFFFFFFFFu >> (32 - cltune_sub_group_size());
}
#endif

// These two order accesses to local memory.
CLTUNE_FUNCTION void cltune_group_barrier(void) {
#if CLTUNE_GROUP_SIZE > 1
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
}

CLTUNE_FUNCTION void cltune_sub_group_barrier(void) {
#if CLTUNE_PTX
  __asm__ volatile("bar.warp.sync %0;" : : "r"(cltune_lane_mask()) : "memory");
#elif CLTUNE_SUB_GROUPS
  sub_group_barrier(CLK_LOCAL_MEM_FENCE);
#else
  cltune_group_barrier();
#endif
}

#if !CLTUNE_LOCAL
// The word that another lane holds; anything, if there is no such lane.
CLTUNE_FUNCTION uint cltune_shuffle(uint word, uint lane) {
#if CLTUNE_PTX
  __asm__ volatile("shfl.sync.idx.b32 %0, %0, %1, 31, %2;"
                   : "+r"(word)
                   : "r"(lane), "r"(cltune_lane_mask()));
#elif CLTUNE_SUB_GROUPS && defined(cl_intel_subgroups)
  word = intel_sub_group_shuffle(word, lane & (cltune_lanes() - 1));
#elif CLTUNE_SUB_GROUPS
  word = sub_group_shuffle(word, lane & (cltune_lanes() - 1));
#endif
  return word;
}
#endif

#endif
