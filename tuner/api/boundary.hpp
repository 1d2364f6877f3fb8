#pragma once

#include <cltune/v1.hpp>
#include <exception>

#include "tuner/support/error.hpp"

namespace cltune::v1::detail {

/// Carries what a caller's callback threw past the tuner's own handlers.
struct CallbackFailure {
  std::exception_ptr thrown;
};

/// Does the work, and lets out only the exceptions that the API documents.
template <typename Work>
auto with_public_errors(const Work& work) {
  try {
    return work();
  } catch (const CallbackFailure& failure) {
    std::rethrow_exception(failure.thrown);
  } catch (const Error&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const cltune::InputError& error) {
    throw InputError(error.what());
  } catch (const std::exception& error) {
    throw Error(error.what());
  }
}

}  // namespace cltune::v1::detail
