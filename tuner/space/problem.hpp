#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tuner/expr/expression.hpp"
#include "tuner/space/case.hpp"
#include "tuner/space/data_file.hpp"
#include "tuner/space/hardware.hpp"
#include "tuner/space/plan.hpp"

namespace cltune {

/// A name that expressions may read. Its index in Problem::variables is its slot.
struct Variable {
  enum class Kind : std::uint8_t { device, case_value, parameter, derived, step };

  std::string name;
  Kind kind = Kind::device;
  /// A derived value's formula, or a parameter's list of values.
  Expression formula;
  /// The last parameter that it depends on, if any.
  std::optional<std::size_t> last_parameter;
  bool known_at_run_time = false;
  bool depends_on_device = false;
  /// The macro through which kernels see it; empty if they don't.
  std::string macro;
};

struct Constraint {
  Expression condition;
  std::string reason;
};

struct DataSpec {
  DataKind kind = DataKind::uniform;
  /// A formula is the one value. It reads the element's flat index from the slot `index_slot`, and
  /// its index in each dimension from those that follow.
  std::vector<Expression> values;
  std::size_t index_slot = 0;
  /// A key of Problem::data_files.
  std::string file;
  bool is_raw = false;
  std::string where;
};

struct BufferSpec {
  std::string name;
  BufferRole role = BufferRole::input;
  Expression type;
  std::vector<Expression> shape;
  ImageFormat image;
  /// Absent means the default for the type.
  std::optional<DataSpec> data;
  /// Replaces `data` in the exact checks.
  std::optional<DataSpec> exact_data;
  /// An output's right contents, where no reference computes them.
  std::optional<DataSpec> expected;
  std::optional<Expression> absolute_tolerance;
  std::optional<Expression> relative_tolerance;
  std::optional<Expression> scaled_tolerance;
  std::optional<Expression> input_tolerance;
  /// Where it is false the buffer has no elements, and nothing else of it is evaluated.
  Expression when{Value(true)};
  /// Where it is true the buffer has a last dimension of real and imaginary parts.
  Expression complex{Value(false)};
  /// What `run` gives an input for which it has no file.
  std::optional<DataSpec> default_data;
  /// The output that says how much of this one's first dimension is used; -1 if all is.
  int counter = -1;
  /// Whether the user's extra leading dimensions fold into the first. Else one is of channels.
  bool folds = false;
  /// The input that is the row of a separable matrix, whose column this is; empty if none is.
  std::string column_of;
  /// The user's data must never fall, and lie from 0 to this.
  std::optional<Expression> offsets_into;
  /// Each of the user's elements must exceed the one before.
  bool rises = false;
};

/// A scalar, or a vector with one value for each lane or one for all.
struct ValueSpec {
  Expression type;
  std::vector<Expression> lanes;
};

struct ArgumentSpec {
  Argument::Kind kind = Argument::Kind::value;
  int buffer = -1;
  /// One value, or a struct's members.
  std::vector<ValueSpec> members;
  Expression local_bytes;
  Sampler sampler;
};

/// Loads or stores of one shape that each work-item issues.
struct AccessSpec {
  enum class Memory : std::uint8_t { global, local, constant };

  Memory memory = Memory::global;
  Expression count;
  Expression bytes;
  /// The bytes between neighbouring work-items' addresses, by dimension.
  std::vector<Expression> strides;
};

struct LaunchSpec {
  std::string kernel;
  Expression when{Value(true)};
  Expression repeat{Value(1)};
  Expression setup{Value(false)};
  std::vector<Expression> global;
  std::vector<Expression> local;
  Expression local_bytes;
  std::vector<ArgumentSpec> arguments;
  // Hints for the estimates, for each work-item.
  std::optional<Expression> private_bytes;
  std::vector<AccessSpec> accesses;
  Expression other_instructions;
};

/// Build options that apply where `when` holds.
struct ConditionalOptions {
  Expression when;
  std::string options;
};

/// A source and the launches that compute the outputs with it.
struct KernelSpec {
  /// Flattened.
  std::string source;
  std::string options;
  std::vector<ConditionalOptions> conditional_options;
  std::vector<LaunchSpec> launches;
};

/// Run-time case values, by slot, at which candidates must equal the reference exactly.
using ExactCheck = std::map<std::size_t, Expression>;

/// A config that is known to be good where `when` holds.
struct Start {
  Expression when{Value(true)};
  std::vector<std::pair<std::string, Expression>> config;
};

/// How a job is cut into bands of rows. The numbers are slots, and places among the buffers.
struct SplitSpec {
  std::size_t rows = 0;
  std::vector<std::size_t> buffers;
  Expression above{Value(0)};
  Expression below{Value(0)};
  /// Where it is true the inputs stay whole, and the two derived values below give the band.
  Expression whole_input{Value(false)};
  std::size_t first_row = 0;
  std::size_t row_count = 0;
};

/// What candidates' outputs are compared with.
enum class Verification : std::uint8_t { none, baseline, expected, reference };

/// How the file would have its problem searched, where the user does not say.
struct SearchAdvice {
  std::string strategy;
  std::optional<std::size_t> trials;
  std::optional<double> seconds;
  /// Of the space's configs.
  std::optional<double> fraction;
  /// "energy" or "edp"; empty for time.
  std::string objective;
};

/// A kernel template and its description: a problem file, parsed and checked.
struct Problem {
  std::string name;
  std::string description;
  /// The absolute path of its file; empty if it is built in.
  std::string origin;
  /// The file's text and what it names, from which it can be parsed again.
  std::string text;
  std::map<std::string, std::string> sources;
  std::map<std::string, DataFile> data_files;
  Supplied supplied;

  /// What the user should hear about the file, such as fields that have no effect.
  std::vector<std::string> notes;
  /// Why only its space can be counted, and nothing run; empty if it can be run.
  std::string obstacle;
  SearchAdvice advice;

  /// The device's facts, the case's values, the parameters, the derived values, and `step`.
  std::vector<Variable> variables;
  std::size_t first_parameter = 0;
  std::size_t parameter_count = 0;

  std::vector<CaseField> case_fields;
  std::vector<Constraint> constraints;
  std::vector<BufferSpec> buffers;
  KernelSpec candidate;
  /// It has no launches unless the file gives a reference kernel.
  KernelSpec reference;
  bool baseline_is_reference = false;
  std::vector<ExactCheck> exact_checks;
  std::optional<Expression> arithmetic;
  std::optional<Expression> flops;
  std::optional<Expression> bytes;
  std::optional<HardwareSpec> hardware;
  std::optional<SplitSpec> split;
  NamedValues baseline;
  std::vector<Start> starts;
  /// Settings that go together, by name.
  std::map<std::string, std::vector<Setting>> presets;

  [[nodiscard]] const Variable& parameter(std::size_t index) const {
    return variables[first_parameter + index];
  }

  /// The weakest check that any output gets.
  [[nodiscard]] Verification verification() const;

  /// What the expression depends on, in the fields of a Variable that say so.
  [[nodiscard]] Variable dependencies_of(const Expression& expression) const;

  /// The settings, and those of the preset whose names they leave unset. An empty name adds none.
  /// Throws InputError.
  [[nodiscard]] std::vector<Setting> with_preset(const std::string& preset,
                                                 std::vector<Setting> settings) const;

  /// Throws InputError if a setting names neither a case field nor a parameter.
  void check_names(const std::vector<Setting>& settings) const;
};

[[nodiscard]] std::string name_of(Verification verification);
/// Throws Error for an unknown name.
[[nodiscard]] Verification parse_verification(std::string_view name);

}  // namespace cltune
