#pragma once

// What the programs that detect faces share of their command lines.

#include <CLI/CLI.hpp>
#include <cstdio>
#include <exception>

#include "decoder.hpp"
#include "rows_decoder.hpp"
#include "settings.hpp"

namespace face_detect {

inline void declare_settings(CLI::App& app, Settings& settings) {
  app.add_option("--decoder", settings.decoder, "By default, chosen from the plan's outputs")
      ->check(CLI::IsMember(decoder_names()));
  app.add_option("--threshold", settings.threshold, "The lowest score that counts as a face")
      ->check(CLI::Range(0.0, 1.0));
  app.add_option("--overlap", settings.overlap, "Two boxes that overlap more are one face")
      ->check(CLI::Range(0.0, 1.0))
      ->capture_default_str();
  app.add_option("--smallest-face", settings.smallest_face, "In pixels, for the pyramid decoder")
      ->check(CLI::Range(8, 100'000));
  app.add_option("--columns", settings.columns, "For the rows decoder, such as xyxy,score,xy5")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(column_names()));
  app.add_option("--set", settings.numbers, "A value for one of the model's other inputs")
      ->delimiter('=')
      ->allow_extra_args(false)
      ->type_name("NAME=NUMBER");
}

/// Returns the exit status: 2 for a wrong command line, and 1 for any other error.
template <class Options>
int run_program(const char* purpose, int argc, char** argv, void (*declare)(CLI::App&, Options&),
                void (*run)(const Options&)) try {
  CLI::App app(purpose);
  Options options;
  declare(app, options);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  run(options);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}

}  // namespace face_detect
