// header_load DEVICE: runs the first entry in tuned.h without a break, until it is killed. After each
// batch it prints the runs so far.
#include "header_bench.inc"

enum { kBatch = 200 };

int main(int count, char** arguments) {
  Bench bench;
  Winner winner;
  EXPECT(count == 2);
  open_bench(&bench, arguments[1], 0);
  open_winner(&winner, &bench, &tuned_entries[0]);
  for (long runs = kBatch; printf("%ld\n", runs - kBatch) > 0 && !fflush(stdout); runs += kBatch) {
    for (int run = 0; run < kBatch; ++run) {
      EXPECT(!tuned_enqueue_plan(&winner.kernel, bench.queue, &winner.plan, &winner.buffers, 0,
                                 NULL, NULL));
    }
    EXPECT(!clFinish(bench.queue));
  }
  close_winner(&winner);
  return 0;
}
