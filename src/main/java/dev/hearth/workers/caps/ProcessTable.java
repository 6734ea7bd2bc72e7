package dev.hearth.workers.caps;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.regex.Pattern;

/** A snapshot of the machine's processes. The JDK's API gives neither process groups nor memory. */
final class ProcessTable {
  private static final boolean HAS_PROC = Files.exists(Path.of("/proc/self/status"));
  private static final Pattern PS_LINE = Pattern.compile("(\\d+) +(\\d+) +(\\d+) +(\\d+)");
  private static final int KIB = 1024;

  /** For each pid, its children and the members of the group that it leads. */
  private final Map<Long, List<Long>> below = new HashMap<>();

  private final LongFunction<OptionalLong> resident;

  private ProcessTable(LongFunction<OptionalLong> resident) {
    this.resident = resident;
  }

  static ProcessTable read() {
    return HAS_PROC ? fromProc() : fromPs();
  }

  static ProcessTable fromPs() {
    Map<Long, OptionalLong> bytes = new HashMap<>();
    ProcessTable table = new ProcessTable(pid -> bytes.getOrDefault(pid, OptionalLong.empty()));
    ProcessBuilder ps =
        new ProcessBuilder(
            "/bin/ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid=", "-o", "rss=");
    try (InputStream output = ps.start().getInputStream()) {
      for (var line :
          PS_LINE.matcher(new String(output.readAllBytes(), UTF_8)).results().toList()) {
        table.add(line.group(1), line.group(2), line.group(3));
        bytes.put(
            Long.parseLong(line.group(1)), OptionalLong.of(Long.parseLong(line.group(4)) * KIB));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return table;
  }

  /** Empty for a process that has ended or is a zombie. */
  static OptionalLong residentInProc(long pid) {
    return KernelFile.read(Path.of("/proc/" + pid + "/status")).number("VmRSS");
  }

  /**
   * The process and all others that would be killed with it. Must agree with
   * hearth_worker/processes.py.
   */
  Set<Long> family(long leader) {
    Set<Long> family = new HashSet<>();
    List<Long> unvisited = new ArrayList<>(List.of(leader));
    while (!unvisited.isEmpty()) {
      Long pid = unvisited.remove(unvisited.size() - 1);
      if (family.add(pid)) {
        unvisited.addAll(below.getOrDefault(pid, List.of()));
      }
    }
    return family;
  }

  OptionalLong residentBytes(long pid) {
    return resident.apply(pid);
  }

  /**
   * The proportional set size (PSS), which divides each shared page among its users, or else the
   * resident size. Slow to read.
   */
  long proportionalBytes(long pid) {
    return KernelFile.read(Path.of("/proc/" + pid + "/smaps_rollup"))
        .number("Pss")
        .orElseGet(() -> residentBytes(pid).orElse(0));
  }

  private static ProcessTable fromProc() {
    ProcessTable table = new ProcessTable(ProcessTable::residentInProc);
    for (String name : Objects.requireNonNull(new File("/proc").list())) {
      if (Character.isDigit(name.charAt(0))) {
        // The command's name may hold any character, so parse from its closing parenthesis. The
        // state, the parent and the group follow.
        String stat = KernelFile.read(Path.of("/proc", name, "stat")).text();
        String[] fields = stat.substring(stat.lastIndexOf(')') + 1).strip().split(" ", 4);
        if (fields.length == 4) {
          table.add(name, fields[1], fields[2]);
        }
      }
    }
    return table;
  }

  private void add(String pid, String parent, String group) {
    for (String above : List.of(parent, group)) {
      below
          .computeIfAbsent(Long.parseLong(above), unused -> new ArrayList<>())
          .add(Long.parseLong(pid));
    }
  }
}
