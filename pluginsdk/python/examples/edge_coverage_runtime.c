// The run-time helper of edge_coverage.py. It adds the counters to the counts of earlier runs, and
// writes the reports. A signal handler may get here, so it uses neither malloc nor streams.
//
// The counts file and each function's description are lines of "KIND LINE VALUE NAME". Kind S names
// a source file, with its checksum. F is a function, L a line and B a branch in that file; their
// value is a count in the file, and the number of a counter in a description.
#define _GNU_SOURCE 1
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifndef __GLIBC__
#define secure_getenv getenv
#endif

#ifdef __linux__
#include <pthread.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/mman.h>

static void *allocate(size_t size) {
  int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
  void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, -1, 0);
  return memory == MAP_FAILED ? NULL : memory;
}
#define release munmap
#define lock(file) flock(file, LOCK_EX)
#define unlock(file) flock(file, LOCK_UN)
#else // Windows and WASI have neither `fork` nor signals that interrupt the program.
#define allocate(size) calloc(size, 1)
#define release(memory, size) free(memory)
#endif

#ifdef _WIN32
#include <sys/locking.h>
#define O_CLOEXEC (O_NOINHERIT | O_BINARY)
#define lstat stat
#undef PATH_MAX
#define PATH_MAX 4096

// Windows enforces its locks, so this one is on a byte that nothing reads or writes.
static int lock_far_byte(int file, int action) {
  lseek(file, INT_MAX - 1, SEEK_SET);
  int result;
  while ((result = _locking(file, action, 1)) != 0 && errno == EDEADLOCK)
    continue;
  lseek(file, 0, SEEK_SET);
  return result;
}
#define lock(file) lock_far_byte(file, _LK_LOCK)
#define unlock(file) lock_far_byte(file, _LK_UNLCK)
#define is_absolute(path) (strchr("/\\", (path)[0]) || (path)[1] == ':')
#else
#define is_absolute(path) (*(path) == '/')
#endif

#ifdef __wasi__
#define lock(file) 0
#define unlock(file)
#endif

typedef uint64_t counter __attribute__((aligned(8)));

struct function {
  const char *description;
  counter *counters;
  uint64_t count;
};

// The program, or one shared library.
struct image {
  struct image *next;
  struct function *first, *end;
  // Where the process started, and the three files.
  struct paths {
    char folder[PATH_MAX], report[PATH_MAX], tracefile[PATH_MAX], counts[PATH_MAX];
  } paths;
};

struct row {
  const char *file, *name;
  uint64_t checksum, count;
  unsigned line;
  char kind, is_new;
};

enum { LONGEST_LINE = 4 * PATH_MAX };

// One writing of the files.
struct work {
  const struct paths *paths;
  struct row *rows, *end;
  int output, error;
  size_t buffered;
  char buffer[4 * LONGEST_LINE];
};

// NOLINTBEGIN(bugprone-reserved-identifier): the program must not have these names.
#ifdef __linux__
extern struct image *__coverage_images;
#else
static struct image *__coverage_images;
#endif
#ifdef _WIN32 // The linker sorts the parts of a section by what follows the dollar sign.
__attribute__((section("coverage$a"))) struct function __start_coverage_functions[1] = {{""}};
__attribute__((section("coverage$z"))) struct function __stop_coverage_functions[1] = {{""}};
#else
extern struct function __start_coverage_functions[] __attribute__((weak, visibility("hidden")));
extern struct function __stop_coverage_functions[] __attribute__((weak, visibility("hidden")));
#endif
void __coverage_write(void);
// NOLINTEND(bugprone-reserved-identifier)
static struct image self;

static void complain(const char *path, int error) {
  const char *parts[] = {"coverage: cannot write ", path, ": ", strerror(error), "\n"};
  for (int i = 0; i < 5 && write(STDERR_FILENO, parts[i], strlen(parts[i])) >= 0; i++)
    continue;
}

static void flush(struct work *work) {
  for (size_t done = 0; done < work->buffered && !work->error;) {
    ssize_t size = write(work->output, work->buffer + done, work->buffered - done);
    if (size < 0)
      work->error = errno;
    done += size;
  }
  work->buffered = 0;
}

__attribute__((format(printf, 2, 3))) static void print(struct work *work, const char *format,
                                                        ...) {
  if (work->buffered + LONGEST_LINE > sizeof work->buffer)
    flush(work);
  va_list arguments;
  va_start(arguments, format);
  int size = vsnprintf(work->buffer + work->buffered, LONGEST_LINE, format, arguments);
  va_end(arguments);
  if (size < 0 || size >= LONGEST_LINE)
    work->error = ENAMETOOLONG;
  else
    work->buffered += size;
}

// Takes `text` apart in place. It stops at a line that is cut short or malformed.
static void add_rows(struct work *work, char *text, const uint64_t *counters) {
  struct row row = {.is_new = counters != NULL};
  for (char *end; (end = strchr(text, '\n')) && strchr("SFLB", *text); text = end + 1) {
    *end = '\0';
    row.kind = *text;
    row.line = strtoul(text + 1, &text, 10);
    uint64_t value = strtoull(text, &text, 10);
    if (*text != ' ')
      return;
    row.name = text + 1;
    row.count = counters && row.kind != 'S' ? counters[value] : value;
    if (row.kind == 'S')
      row.file = row.name, row.checksum = value;
    else if (row.file)
      *work->end++ = row;
  }
}

static int compare(const struct row *a, const struct row *b) {
  return (a->file == b->file ? 0 : strcmp(a->file, b->file))
             ?: (a->line > b->line) - (a->line < b->line)
             ?: b->kind - a->kind
             ?: strcmp(a->name, b->name);
}

// Shell's sort, because qsort calls malloc.
static void sort(struct row *rows, size_t count) {
  for (size_t gap = count; gap > 1;) {
    gap = gap < 5 ? 1 : (gap * 5 / 11) | 1;
    for (size_t i = gap, at; i < count; i++) {
      struct row moved = rows[i];
      for (at = i; at >= gap && compare(&rows[at - gap], &moved) > 0; at -= gap)
        rows[at] = rows[at - gap];
      rows[at] = moved;
    }
  }
}

static struct row *end_of_file(const struct work *work, struct row *row) {
  const char *file = row->file;
  while (row < work->end && strcmp(row->file, file) == 0)
    row++;
  return row;
}

// Sums equal rows, without the earlier counts of a file that has changed since.
static void merge(struct work *work) {
  sort(work->rows, work->end - work->rows);
  struct row *kept = work->rows;
  for (struct row *row = work->rows; row < work->end;) {
    struct row *end = end_of_file(work, row);
    uint64_t checksum = row->checksum;
    for (const struct row *each = row; each < end; each++)
      checksum = each->is_new ? each->checksum : checksum;
    for (; row < end; row++) {
      if (!row->is_new && row->checksum != checksum)
        continue;
      row->checksum = checksum;
      if (kept > work->rows && compare(kept - 1, row) == 0)
        kept[-1].count += row->count;
      else
        *kept++ = *row;
    }
  }
  work->end = kept;
}

static void print_counts(struct work *work, const struct row *row, const struct row *end) {
  print(work, "S 0 %ju %s\n", (uintmax_t)row->checksum, row->file);
  for (; row < end; row++)
    print(work, "%c %u %ju %s\n", row->kind, row->line, (uintmax_t)row->count, row->name);
}

static void print_report(struct work *work, const struct row *row, const struct row *end) {
  const char *file = row->file;
  size_t size = strlen(work->paths->folder);
  if (strncmp(file, work->paths->folder, size) == 0 && file[size] == '/')
    file += size + 1;
  while (row < end) {
    unsigned line = row->line, branches = 0;
    print(work, "%s:%u: %ju", file, line, (uintmax_t)row->count);
    for (; row < end && row->line == line; row++)
      if (row->kind == 'B')
        print(work, branches++ ? " %ju" : " (branches %ju", (uintmax_t)row->count);
    print(work, branches ? ")\n" : "\n");
  }
}

static void print_tracefile(struct work *work, const struct row *first, const struct row *end) {
  print(work, "TN:\nSF:%s\n", first->file);
  for (const char *kind = "FBL"; *kind; kind++) {
    unsigned found = 0, hit = 0, branch = 0;
    for (const struct row *row = first, *line = first; row < end; row++) {
      if (row->line != line->line)
        line = row, branch = 0;
      if (row->kind != *kind)
        continue;
      uintmax_t count = row->count;
      found++, hit += count > 0;
      if (*kind == 'F')
        print(work, "FN:%u,%s\nFNDA:%ju,%s\n", row->line, row->name, count, row->name);
      else if (*kind == 'L')
        print(work, "DA:%u,%ju\n", row->line, count);
      else if (count || line->count)
        print(work, "BRDA:%u,0,%u,%ju\n", row->line, branch++, count);
      else
        print(work, "BRDA:%u,0,%u,-\n", row->line, branch++);
    }
    const char *total = *kind == 'F' ? "FN" : *kind == 'B' ? "BR" : "L";
    print(work, "%sF:%u\n%sH:%u\n", total, found, total, hit);
  }
  print(work, "end_of_record\n");
}

static void write_file(struct work *work, const char *path,
                       void (*print_file)(struct work *, const struct row *, const struct row *)) {
  work->output = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  work->error = work->output < 0 ? errno : 0;
  for (struct row *row = work->rows, *end; row < work->end; row = end)
    print_file(work, row, end = end_of_file(work, row));
  flush(work);
  if (work->output >= 0 && close(work->output) != 0)
    work->error = errno;
  if (work->error)
    complain(path, work->error);
}

// `counts` is the counts file, locked. Returns an error number.
static int update_files(const struct image *image, const uint64_t *taken, int counts) {
  struct stat status = {0};
  if (access(image->paths.report, F_OK) == 0 && fstat(counts, &status) != 0)
    return errno;
  size_t text_size = status.st_size + 1;
  for (const struct function *each = image->first; each < image->end; each++)
    text_size += strlen(each->description) + 1;
  size_t most_rows = text_size / 3;
  size_t size = sizeof(struct work) + most_rows * sizeof(struct row) + text_size;
  struct work *work = allocate(size);
  if (!work)
    return errno;
  work->paths = &image->paths;
  work->rows = work->end = (struct row *)(work + 1);
  char *text = (char *)(work->rows + most_rows);

  if (read(counts, text, status.st_size) > 0)
    add_rows(work, text, NULL);
  text += status.st_size + 1;
  for (const struct function *each = image->first; each < image->end; each++) {
    char *next = text + strlen(strcpy(text, each->description)) + 1;
    add_rows(work, text, taken);
    taken += each->count;
    text = next;
  }
  merge(work);
  write_file(work, image->paths.counts, print_counts);
  write_file(work, image->paths.report, print_report);
  write_file(work, image->paths.tracefile, print_tracefile);
  release(work, size);
  return 0;
}

// The counters are taken first, since the program may have its own `strlen` or `open`.
static int take_and_write(const struct image *image) {
  size_t size = 1;
  for (const struct function *each = image->first; each < image->end; each++)
    size += each->count * sizeof(uint64_t);
  uint64_t *taken = allocate(size), *next = taken;
  if (!taken)
    return errno;
  for (const struct function *each = image->first; each < image->end; each++)
    for (size_t i = 0; i < each->count; i++)
      *next++ = __atomic_exchange_n(&each->counters[i], 0, __ATOMIC_RELAXED);

  int counts = open(image->paths.counts, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  int error = counts < 0 || lock(counts) != 0 ? errno : update_files(image, taken, counts);
  if (counts >= 0) {
    unlock(counts); // A child of another thread may have the descriptor too.
    close(counts);
  }
  release(taken, size);
  return error;
}

static void write_or_complain(const struct image *image) {
  int saved_errno = errno, error = take_and_write(image);
  if (error)
    complain(image->paths.report, error);
  errno = saved_errno;
}

#ifdef __linux__
// A handler that ran while the lock is held could wait for it for ever, so signals are blocked.
static void write_image(const struct image *image) {
  sigset_t all, blocked;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &blocked);
#ifdef __ANDROID__
  write_or_complain(image);
#else
  int cancellation;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
  write_or_complain(image);
  pthread_setcancelstate(cancellation, NULL);
#endif
  pthread_sigmask(SIG_SETMASK, &blocked, NULL);
}

// What ran before a fork is the parent's to report.
static void clear_counters(void) {
  for (const struct function *each = self.first; each < self.end; each++)
    memset(each->counters, 0, each->count * sizeof *each->counters);
}
#else
#define write_image write_or_complain
#define pthread_atfork(prepare, parent, child)
#endif

void __coverage_write(void) {
  for (const struct image *image = __coverage_images; image; image = image->next)
    write_image(image);
}

static void choose_paths(struct paths *paths) {
  const char *name = secure_getenv("COVERAGE_REPORT");
  name = name && *name ? name : "coverage.txt";
  if (!getcwd(paths->folder, PATH_MAX))
    strcpy(paths->folder, ".");
  int size = is_absolute(name) ? snprintf(paths->report, PATH_MAX, "%s", name)
                               : snprintf(paths->report, PATH_MAX, "%s/%s", paths->folder, name);
  // Nothing goes beside /dev/stdout.
  struct stat status;
  int is_file = lstat(paths->report, &status) != 0 || S_ISREG(status.st_mode);
  const char *stem = is_file ? paths->report : paths->folder, *rest = is_file ? "" : "/coverage";
  if (is_file && size > 4 && size < PATH_MAX && __builtin_memcmp(stem + size - 4, ".txt", 4) == 0)
    size -= 4;
  size = is_file ? size : PATH_MAX;
  snprintf(paths->tracefile, PATH_MAX, "%.*s%s.info", size, stem, rest);
  snprintf(paths->counts, PATH_MAX, "%.*s%s.counts", size, stem, rest);
}

__attribute__((constructor(1))) static void start(void) {
  int saved_errno = errno;
  self.first = __start_coverage_functions;
  self.end = __stop_coverage_functions;
  self.next = __coverage_images;
  if (self.next)
    self.paths = self.next->paths;
  else
    choose_paths(&self.paths);
  __coverage_images = &self;
  pthread_atfork(NULL, NULL, clear_counters);
  errno = saved_errno;
}

__attribute__((destructor(1))) static void finish(void) {
  write_image(&self);
  for (struct image **link = &__coverage_images; *link; link = &(*link)->next)
    if (*link == &self) {
      *link = self.next;
      break;
    }
}
