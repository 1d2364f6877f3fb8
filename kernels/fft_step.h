// One step of Stockham's algorithm, as a block of the function in fft_registers.h. It joins
// transforms of length STEP_DONE in `values`, STEP_RADIX at a time.

#if STEP_RADIX > 1
{
  enum { radix = STEP_RADIX, done = STEP_DONE, butterflies = FFT_LENGTH / radix };
  numbers joined[FFT_LENGTH];
  UNROLLED for (int butterfly = 0; butterfly < butterflies; ++butterfly) {
    const int k = butterfly % done;
    numbers in[radix];
    UNROLLED for (int r = 0; r < radix; ++r) {
      in[r] = twiddle(values[butterfly + r * butterflies], k * r, done * radix);
    }
    const int first = (butterfly - k) * radix + k;
#if STEP_RADIX == 2
    joined[first] = in[0] + in[1];
    joined[first + done] = in[0] - in[1];
#elif STEP_RADIX == 4
    const numbers even_sum = in[0] + in[2];
    const numbers even_difference = in[0] - in[2];
    const numbers odd_sum = in[1] + in[3];
    const numbers odd_difference = times_minus_i(in[1] - in[3]);
    joined[first] = even_sum + odd_sum;
    joined[first + done] = even_difference + odd_difference;
    joined[first + 2 * done] = even_sum - odd_sum;
    joined[first + 3 * done] = even_difference - odd_difference;
#else
    // An odd radix: inputs r and radix - r meet conjugate roots, and so do outputs.
    numbers total = in[0];
    UNROLLED for (int r = 1; r <= radix / 2; ++r) total += in[r] + in[radix - r];
    joined[first] = total;
    UNROLLED for (int out = 1; out <= radix / 2; ++out) {
      numbers cosines = in[0];
      numbers sines = -(numbers)(0);
      UNROLLED for (int r = 1; r <= radix / 2; ++r) {
        const number root = root_of_unity(out * r, radix);
        cosines += root.x * (in[r] + in[radix - r]);
        sines += root.y * (in[r] - in[radix - r]);
      }
      joined[first + out * done] = cosines - times_minus_i(sines);
      joined[first + (radix - out) * done] = cosines + times_minus_i(sines);
    }
#endif
  }
  UNROLLED for (int i = 0; i < FFT_LENGTH; ++i) values[i] = joined[i];
}
#endif

#undef STEP_RADIX
#undef STEP_DONE
