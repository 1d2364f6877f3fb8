#include "tuner/fpga/report.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <vector>

#include "tests/helpers/errors.hpp"
#include "tuner/support/files.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

using testing::check_contains;
using testing::error_of;

/// As a row of expected.csv, without the file.
std::string report_row(const Report& report) {
  const FpgaFigures& figures = report.figures;
  std::string row;
  for (const std::optional<double>& value : {figures.logic, figures.registers, figures.ram_blocks,
                                             figures.dsps, figures.fmax_mhz, report.clock_mhz}) {
    row += value ? fmt::format("{},", *value) : ",";
  }
  return fmt::format("{}{},{}", row, report.logic_unit, name_of(report.kind));
}

/// Any start of the text is refused, or has lost nothing.
void check_cuts(std::string_view text, const std::string& row, std::size_t step) {
  for (std::size_t size = 0; size < text.size(); size += step) {
    std::string found = row;
    error_of([&] { found = report_row(parse_report(text.substr(0, size))); });
    if (found != row) FAIL("cut to ", size, " bytes, it gives ", found);
  }
}

struct SmallReport {
  std::string text;
  std::string row;
};

const SmallReport kSmallQuartusText{
    "ALUTs: 9000\nRegisters: 21,500\nLogic utilization: 8,100 / 41,910 ( 19 % )\n"
    "DSP blocks: 9 / 112 ( 8 % )\nM10K blocks: 70 / 553 ( 13 % )\nActual clock freq: 131.6666\n"
    "Kernel fmax: 132.25\n2x clock fmax: 10000\n",
    "8100,21500,70,9,132.25,131.67,ALM,fitted"};

const SmallReport kSmallAocTable{
    "aoc: Linking\n; Estimated Resource Usage Summary ;\n+---+---+\n; Logic utilization ; 120% ;\n"
    "; Dedicated logic registers ; 20% ;\n; Memory blocks ; 30% ;\n; DSP blocks ; 45% ;\n+---;\n",
    "120,20,30,45,,,percent,estimate"};

const SmallReport kSmallSummary{
    R"({"estimatedResources": {"columns": ["Kernel Name", "DSPs ", "RAMs", "FFs  ", "ALUTs"],
        "children": [{"name": "Total", "data": [1, 1, 1, 1]},
                     {"name": "Total", "data": [4, "30", "2,000", 1000]}]}})",
    "1000,2000,30,4,,,ALUT,estimate"};

const SmallReport kSmallNdjson{
    R"({"summary_type": "estimatedResources", "dsp_packing_factor": 2, "columns": ["Kernel Name", "ALUTs", "FFs", "RAMs", "DSPs", "Frac. DSPs"]}
{"name": "a \" : [", "parent": "estimatedResources", "data": [5, 6, 1, 1, 6]}
{"name": "Total", "parent": "estimatedResources", "data": [50, 60, 7, 1, 6]}
)",
    "50,60,7,1,,,ALUT,estimate"};

const SmallReport kSmallSystemEstimate{
    R"(Timing Information (MHz)
Compute Unit  Kernel Name  Module Name  Target Frequency  Estimated Frequency
------------  -----------  -----------  ----------------  -------------------
blur_1        blur         entry        300               inf
blur_1        blur         blur         300               350.126
blur_2        blur         blur         300               350.126
feed_1        feed         feed         300               400

Area Information
Compute Unit  Kernel Name  Module Name  LUT  FF   BRAM  DSP
------------  -----------  -----------  ---  ---  ----  ---
blur_1        blur         entry        7    8    1     0
blur_1        blur         blur         100  200  10    0
blur_2        blur         blur         100  200  10    0
feed_1        feed         feed         15   25   2     0
-----------------------------------------------------------
)",
    "215,425,22,0,350.13,,LUT,estimate"};

const SmallReport kSmallRouted{R"(Accelerator Utilization Design Information
+------------------+------------+-------------+-------------+-------------+
| Name             | DSP        | LUT         | REG         | BRAM        |
+------------------+------------+-------------+-------------+-------------+
| Platform         |  4 [0.10%] | 900 [9.00%] | 800 [4.00%] |   9 [9.00%] |
|   Used Resources | 12 [0.30%] | 300 [3.00%] | 400 [2.00%] | 2.5 [2.50%] |
+------------------+------------+-------------+-------------+-------------+
)",
                               "300,400,2.5,12,,,LUT,fitted-kernels"};

std::vector<SmallReport> small_reports() {
  return {kSmallQuartusText,
          kSmallAocTable,
          kSmallSummary,
          kSmallNdjson,
          kSmallSystemEstimate,
          kSmallRouted,
          {R"({"columns": ["", "FFs", "ALUTs", "RAMs", "DSPs", "Details"],
           "total_percent": [9, 8, 7, 6, 5], "total": [20, 10, 3, 4]})",
           "10,20,3,4,,,ALUT,estimate"},
          {R"x({"quartusFitClockSummary": {"children": [{"data": ["Kernel fmax": 250.5]}]},
            "quartusFitResourceUsageSummary": {"children": [{"name": "Full design (all kernels)",
              "data": ["ALMs": 10.5, "FFs": 20, "RAMs": 3, "DSPs": 4]}]}})x",
           "10.5,20,3,4,250.5,,ALM,fitted-kernels"},
          {R"x({"quartusFitClockSummary": {"nodes": [{"kernel clock": "TBD"}]},
            "quartusFitResourceUsageSummary": {"nodes": [
              {"name": "Quartus Fitter: Total Used (Entire System)", "alm": "TBD"}]}})x",
           ",,,,,,,placeholder"},
          {"== Vivado HLS Report for 'blur'\n+ Timing (ns):\n+--+\n| Clock | Target | Estimated |\n"
           "+--+\n|ap_clk | 4.00 | 3.20 |\n+--+\n\n== Utilization Estimates\n+--+\n"
           "| Name | BRAM_18K| DSP48E| FF | LUT |\n+--+\n|DSP | -| 1| -| -|\n+--+\n"
           "|Total | 2| 15| 300| 450|\n+--+\n",
           "450,300,2,15,312.5,,LUT,estimate"},
          {"== Synthesis Summary Report of 'blur'\n+ Performance & Resource Estimates:\n+--+\n"
           "| Modules | | | | |\n| & Loops | BRAM | DSP | FF | LUT |\n+--+\n"
           "|+ blur | -| 5 (2%)| 70 (~0%)| 90 (~0%)|\n| o rows | -| -| -| -|\n+--+\n",
           "90,70,0,5,,,LUT,estimate"},
          {"<?xml version=\"1.0\"?><profile><PerformanceEstimates><SummaryOfTimingAnalysis>"
           "<EstimatedClockPeriod>2.5</EstimatedClockPeriod></SummaryOfTimingAnalysis>"
           "</PerformanceEstimates><AreaEstimates><Resources><DSP>3</DSP><LUT>11</LUT><FF>12</FF>"
           "<BRAM_18K>1</BRAM_18K></Resources></AreaEstimates></profile>",
           "11,12,1,3,400,,LUT,estimate"},
          {"xclbin Information\nScalable Clocks\n Name: KERNEL_CLK\n Frequency: 500 MHz\n\n"
           " Name: DATA_CLK\n Type: DATA\n Frequency: 245 MHz\n",
           ",,,,,245,,clock"},
          {"INFO: [v++ 60-1230] The compiler selected the following frequencies: Kernel (KERNEL) "
           "clock: b = 500, Kernel (DATA) clock: a = 212.5\n",
           ",,,,,212.5,,clock"}};
}

TEST_CASE("a report is read whatever its name, line ends and byte-order mark") {
  const TemporaryFolder folder;
  for (const SmallReport& sample : small_reports()) {
    CAPTURE(sample.text);
    std::string saved = "\xEF\xBB\xBF";
    for (const char letter : sample.text) saved += letter == '\n' ? "\r\n" : std::string(1, letter);
    write_file(folder / "renamed", saved);
    CHECK(report_row(read_report(folder / "renamed")) == sample.row);
    check_cuts(sample.text, sample.row, 1);
  }
}

TEST_CASE("real reports give their recorded values, and no others when cut") {
  const std::filesystem::path folder = CLTUNE_SOURCE_DIR "/../shared/data/fpga-reports";
  if (!std::filesystem::exists(folder)) {
    MESSAGE("skipped: the real reports are absent");
    return;
  }
  const std::vector<std::string> lines = split(trim(read_file(folder / "expected.csv")), '\n');
  REQUIRE(lines.size() > 1);
  for (std::size_t index = 1; index < lines.size(); ++index) {
    const std::string file = lines[index].substr(0, lines[index].find(','));
    const std::string row = lines[index].substr(file.size() + 1);
    CAPTURE(file);
    CHECK(report_row(read_report(folder / file)) == row);
    const std::string text = read_text_file(folder / file, kMaxReportBytes);
    check_cuts(text, row, 1 + text.size() / (text.size() < 4000 ? 400 : 20));
    CHECK(find_failure(text).has_value() == row.ends_with("failed"));
  }
}

TEST_CASE("unknown and damaged reports are errors that name the file") {
  const TemporaryFolder folder;
  for (const char* text : {"", "hello\n", "{\"name\": \"Info\"}", "<html/>", "Error: no tea\n"}) {
    write_file(folder / "notes.txt", text);
    check_contains(error_of<UnknownReport>([&] { (void)read_report(folder / "notes.txt"); }),
                   "notes.txt");
  }
  for (const char* fmax : {"132,25", "-1", "nan", "", "0"}) {
    std::string text = kSmallQuartusText.text;
    text.replace(text.find("132.25"), 6, fmax);
    check_contains(error_of([&] { (void)parse_report(text); }), "damaged");
  }
  check_contains(
      error_of([] { (void)parse_report("{\"total_percent\":" + std::string(999, '[')); }),
      "nested");
}

TEST_CASE("a failure is named by its most telling message") {
  const auto cause = [](const std::string& log) {
    const std::optional<Report> report = find_failure(log);
    if (!report) return std::string("none");
    return std::string(
        trim(fmt::format("{} {}", name_of(*report->failure), report->exhausted_resource)));
  };
  const std::string general = "Error: Compiler Error, not able to generate hardware\n";
  CHECK(cause(general) == "compiler_error");
  CHECK(cause("Error: Cannot fit kernel(s) on device") == "does_not_fit");
  CHECK(cause("Error (11802): Can't fit design in device\n" + general) == "does_not_fit");
  CHECK(cause("Error (170012): Fitter requires 9 LABs\n" + general) == "does_not_fit logic");
  CHECK(cause(general + "  Error (184036): Cannot place 2 DSP cells") == "does_not_fit dsps");
  CHECK(cause("ERROR: [VPL UTLZ-1] Resource utilization: RAMB36/FIFO over-utilized in Pblock (set "
              "a LUT limit)") == "does_not_fit ram_blocks");
  CHECK(cause("ERROR: [VPL 30-640] Place Check : This design requires more Slice Registers cells "
              "than are available") == "does_not_fit registers");
  CHECK(cause("[10:00:01] ERROR: [VPL 30-99] Placer failed") == "does_not_fit");
  CHECK(cause("Error (11802): Can't fit design in device\n"
              "Error: Kernel fit error, recommend using --high-effort.") == "failed_timing");
  CHECK(cause("ERROR: [VPL 101-2] clocks\r\nERROR: [v++ 60-703] Failed") == "failed_timing");
  CHECK(cause("ERROR: [Common 17-345] A valid license was not found") == "machine_fault");
  CHECK(cause("cp: cannot write: No space left on device\n" + general) == "machine_fault");
  CHECK(cause("Out of memory in module quartus_fit\n" + general) == "machine_fault");
  CHECK(cause("k.cl:3:1: error: unknown name 'license'\n" + general) == "compiler_error");
  CHECK(cause("ERROR: [v++ 60-300] Failed, see /srv/licensed/k.log") == "compiler_error");
  CHECK(cause("Attempting to get a license: ap_opencl\nINFO: your license has expired\n"
              "Info: Quartus Prime Fitter was successful. 0 errors\n"
              "Critical Warning (332148): Timing requirements not met\n"
              "Checking if memory usage is larger than 100%\n"
              "k.cl:2:1: warning: unused\n  int error; // out of memory\n") == "none");

  const Report failed = parse_report(kSmallAocTable.text + general);
  CHECK(report_row(failed) == ",,,,,,,failed");
  CHECK(failed.message == trim(general));
}

TEST_CASE("figures on a board are in its units and include its shell") {
  const Board board{.capacity = {10000, 40000, 500, 200}, .shell = {1000, 3000, 50, 5}};
  const auto converted = [&](const SmallReport& sample) {
    const std::string row = report_row({.figures = on_board(parse_report(sample.text), board)});
    return row.substr(0, row.rfind(",,,"));
  };
  CHECK(converted(kSmallQuartusText) == "8100,21500,70,9,131.67");
  CHECK(converted(kSmallAocTable) == "12000,8000,150,90,");
  CHECK(converted(kSmallSummary) == "500,2000,30,4,");
  CHECK(converted(kSmallNdjson) == "25,60,7,4,");
  CHECK(converted(kSmallSystemEstimate) == "1215,3425,72,,350.13");
  CHECK(converted(kSmallRouted) == "1300,3400,55,17,");
}

}  // namespace
}  // namespace cltune
