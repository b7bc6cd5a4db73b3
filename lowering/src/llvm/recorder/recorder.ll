; What `--instrument` adds to each object. It needs only the C library.
;
; Every entry of a nest is counted. Reading the clock costs more than a short nest, so only some entries are timed,
; about one in each 100 microseconds, and each stands for those since the last. Each thread has its own counts, and
; they are appended to the record when the program ends.

%nest = type {
  i64,       ; 0: entries
  i64,       ; 1: the entry to time next
  i64,       ; 2: the entries that the timed ones stand for
  i64,       ; 3: the nanoseconds of those
  i64,       ; 4: how many the running one stands for
  [4 x i64], ; 5: the sums of trip counts of those
  i64,       ; 6: the CPU time of the thread when the running one began
  i64,       ; 7: how much had been charged to nests by then
  i64        ; 8: as 3, with the time of the nests that it calls
}
%thread = type { ptr, ptr, [0 x %nest] }  ; the next thread's, the table of descriptions, and the counts

@fhoist.recorder.own = internal thread_local global ptr null
@fhoist.recorder.threads = internal global ptr null
@fhoist.recorder.dice = internal thread_local global i64 0
; These two are shared by all objects. The first is the time of the thread that some nest has been charged with.
@fhoist.recorder.charged = weak thread_local global i64 0
@fhoist.recorder.has_total = weak global i1 false

@fhoist.recorder.variable = private constant [15 x i8] c"FHOIST_PROFILE\00"
@fhoist.recorder.default = private constant [15 x i8] c"fhoist.profile\00"
@fhoist.recorder.total = private constant [41 x i8] c"{\22version\22:1,\22run\22:{\22nanoseconds\22:%ld}}\0A\00"
@fhoist.recorder.line = private constant [107 x i8] c"{\22version\22:1,\22nest\22:{\22entries\22:%ld,\22covered\22:%ld,\22nanoseconds\22:%ld,\22trips\22:[%ld,%ld,%ld,%ld],\22about\22:%s}}\0A\00"

@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @fhoist.recorder.save, ptr null }]

; Gives the time at which a timed entry starts, and zero for any other.
define linkonce_odr i64 @fhoist.recorder.enter(i64 %index, i64 %a, i64 %b, i64 %c, i64 %d, ptr %table) alwaysinline nounwind {
start:
  %own = call ptr @llvm.threadlocal.address(ptr @fhoist.recorder.own)
  %known = load ptr, ptr %own
  %is_new = icmp eq ptr %known, null
  br i1 %is_new, label %join, label %count
join:
  %made = call ptr @fhoist.recorder.join(ptr %table)
  store ptr %made, ptr %own
  br label %count
count:
  %thread = phi ptr [ %known, %start ], [ %made, %join ]
  %nest = getelementptr %thread, ptr %thread, i64 0, i32 2, i64 %index
  %before = load i64, ptr %nest
  %entries = add i64 %before, 1
  store i64 %entries, ptr %nest
  %next.at = getelementptr %nest, ptr %nest, i64 0, i32 1
  %next = load i64, ptr %next.at
  %is_due = icmp sge i64 %entries, %next
  br i1 %is_due, label %time, label %skip
time:
  %now = call i64 @fhoist.recorder.begin(ptr %nest, i64 %a, i64 %b, i64 %c, i64 %d)
  ret i64 %now
skip:
  ret i64 0
}

define linkonce_odr void @fhoist.recorder.leave(i64 %index, i64 %began) alwaysinline nounwind {
  %is_timed = icmp ne i64 %began, 0
  br i1 %is_timed, label %time, label %done
time:
  call void @fhoist.recorder.end(i64 %index, i64 %began)
  br label %done
done:
  ret void
}

; Says which of some finalists is to run: at random, so that it matches no rhythm of the program, but alike in each run.
define linkonce_odr i64 @fhoist.recorder.turn(i64 %finalists) alwaysinline nounwind {
  %dice.at = call ptr @llvm.threadlocal.address(ptr @fhoist.recorder.dice)
  %old = load i64, ptr %dice.at
  %scaled = mul i64 %old, 6364136223846793005
  %new = add i64 %scaled, 1442695040888963407
  store i64 %new, ptr %dice.at
  %chance = lshr i64 %new, 32
  %turn = urem i64 %chance, %finalists
  ret i64 %turn
}

; Makes the counts of a thread, which outlive it.
define internal ptr @fhoist.recorder.join(ptr %table) cold noinline nounwind {
  %nests = load i64, ptr %table
  %end = getelementptr %thread, ptr null, i64 0, i32 2, i64 %nests
  %bytes = ptrtoint ptr %end to i64
  %thread = call ptr @calloc(i64 %bytes, i64 1)
  %table.at = getelementptr %thread, ptr %thread, i64 0, i32 1
  store ptr %table, ptr %table.at
  br label %link
link:
  %first = load atomic ptr, ptr @fhoist.recorder.threads acquire, align 8
  store ptr %first, ptr %thread
  %swap = cmpxchg ptr @fhoist.recorder.threads, ptr %first, ptr %thread acq_rel acquire, align 8
  %is_linked = extractvalue { ptr, i1 } %swap, 1
  br i1 %is_linked, label %done, label %link
done:
  ret ptr %thread
}

; Nanoseconds: of elapsed time for clock 1, and of CPU time for the process's clock 2 and the thread's clock 3.
define internal i64 @fhoist.recorder.clock(i32 %clock) nounwind {
  %time = alloca [2 x i64], align 8
  call i32 @clock_gettime(i32 %clock, ptr %time)
  %seconds = load i64, ptr %time
  %rest.at = getelementptr i64, ptr %time, i64 1
  %rest = load i64, ptr %rest.at
  %whole = mul i64 %seconds, 1000000000
  %now = add i64 %whole, %rest
  ret i64 %now
}

define internal i64 @fhoist.recorder.begin(ptr %nest, i64 %a, i64 %b, i64 %c, i64 %d) cold noinline nounwind {
  %entries = load i64, ptr %nest
  %covered.at = getelementptr %nest, ptr %nest, i64 0, i32 2
  %covered = load i64, ptr %covered.at
  store i64 %entries, ptr %covered.at
  %weight = sub i64 %entries, %covered
  %weight.at = getelementptr %nest, ptr %nest, i64 0, i32 4
  store i64 %weight, ptr %weight.at
  %a.at = getelementptr %nest, ptr %nest, i64 0, i32 5, i64 0
  call i64 @fhoist.recorder.add(ptr %a.at, i64 %a, i64 %weight)
  %b.at = getelementptr %nest, ptr %nest, i64 0, i32 5, i64 1
  call i64 @fhoist.recorder.add(ptr %b.at, i64 %b, i64 %weight)
  %c.at = getelementptr %nest, ptr %nest, i64 0, i32 5, i64 2
  call i64 @fhoist.recorder.add(ptr %c.at, i64 %c, i64 %weight)
  %d.at = getelementptr %nest, ptr %nest, i64 0, i32 5, i64 3
  call i64 @fhoist.recorder.add(ptr %d.at, i64 %d, i64 %weight)
  %charged.at = call ptr @llvm.threadlocal.address(ptr @fhoist.recorder.charged)
  %charged = load i64, ptr %charged.at
  %charged.then.at = getelementptr %nest, ptr %nest, i64 0, i32 7
  store i64 %charged, ptr %charged.then.at
  %cpu = call i64 @fhoist.recorder.clock(i32 3)
  %cpu.at = getelementptr %nest, ptr %nest, i64 0, i32 6
  store i64 %cpu, ptr %cpu.at
  ; After one reading to warm the caches, two in a row show what a reading costs, and that is left out.
  call i64 @fhoist.recorder.clock(i32 1)
  %first = call i64 @fhoist.recorder.clock(i32 1)
  %second = call i64 @fhoist.recorder.clock(i32 1)
  %cost = sub i64 %second, %first
  %began = add i64 %second, %cost
  ret i64 %began
}

; Adds a value, so many times, to a sum, and gives the new sum.
define internal i64 @fhoist.recorder.add(ptr %sum.at, i64 %value, i64 %weight) nounwind {
  %more = mul i64 %value, %weight
  %old = load i64, ptr %sum.at
  %sum = add i64 %old, %more
  store i64 %sum, ptr %sum.at
  ret i64 %sum
}

; Elapsed time is exact, but counts other processes too. CPU time does not, but includes a system call. So the lesser is
; taken, less the time of the nests that this one has called.
define internal void @fhoist.recorder.end(i64 %index, i64 %began) cold noinline nounwind {
  %now = call i64 @fhoist.recorder.clock(i32 1)
  %cpu = call i64 @fhoist.recorder.clock(i32 3)
  %own = call ptr @llvm.threadlocal.address(ptr @fhoist.recorder.own)
  %thread = load ptr, ptr %own
  %nest = getelementptr %thread, ptr %thread, i64 0, i32 2, i64 %index
  %weight.at = getelementptr %nest, ptr %nest, i64 0, i32 4
  %weight = load i64, ptr %weight.at
  %cpu.then.at = getelementptr %nest, ptr %nest, i64 0, i32 6
  %cpu.then = load i64, ptr %cpu.then.at
  %used = sub i64 %cpu, %cpu.then
  %elapsed = sub i64 %now, %began
  %lesser = call i64 @llvm.smin.i64(i64 %elapsed, i64 %used)
  ; Below this the measurement itself is most of the time, which is then left to the nest around this one.
  %is_measurable = icmp sge i64 %lesser, 64
  %taken = select i1 %is_measurable, i64 %lesser, i64 0
  %charged.at = call ptr @llvm.threadlocal.address(ptr @fhoist.recorder.charged)
  %charged = load i64, ptr %charged.at
  %charged.then.at = getelementptr %nest, ptr %nest, i64 0, i32 7
  %charged.then = load i64, ptr %charged.then.at
  %called = sub i64 %charged, %charged.then
  %itself = sub i64 %taken, %called
  %own.at = getelementptr %nest, ptr %nest, i64 0, i32 3
  call i64 @fhoist.recorder.add(ptr %own.at, i64 %itself, i64 %weight)
  call i64 @fhoist.recorder.add(ptr %charged.at, i64 %itself, i64 %weight)
  %time.at = getelementptr %nest, ptr %nest, i64 0, i32 8
  %time = call i64 @fhoist.recorder.add(ptr %time.at, i64 %taken, i64 %weight)
  ; The gap to the next timed entry grows slowly, and varies with the clock so that it matches no rhythm of the program.
  %entries = load i64, ptr %nest
  %mean = sdiv i64 %time, %entries
  %each = call i64 @llvm.smax.i64(i64 %mean, i64 5)
  %affordable = udiv i64 200000, %each
  %gradual = lshr i64 %entries, 4
  %widest = call i64 @llvm.umin.i64(i64 %affordable, i64 %gradual)
  %choices = add i64 %widest, 1
  %mixed = mul i64 %now, -7046029254386353131
  %chance = lshr i64 %mixed, 32
  %gap = urem i64 %chance, %choices
  %last_skipped = add i64 %entries, %gap
  %next = add i64 %last_skipped, 1
  %next.at = getelementptr %nest, ptr %nest, i64 0, i32 1
  store i64 %next, ptr %next.at
  ret void
}

define internal void @fhoist.recorder.save() nounwind {
start:
  %named = call ptr @getenv(ptr @fhoist.recorder.variable)
  %is_unset = icmp eq ptr %named, null
  %candidate = select i1 %is_unset, ptr @fhoist.recorder.default, ptr %named
  %initial = load i8, ptr %candidate
  %is_empty = icmp eq i8 %initial, 0
  %path = select i1 %is_empty, ptr @fhoist.recorder.default, ptr %candidate
  %has_total = load i1, ptr @fhoist.recorder.has_total
  store i1 true, ptr @fhoist.recorder.has_total
  ; O_WRONLY | O_CREAT | O_APPEND, with the mode 0666.
  %file = call i32 (ptr, i32, ...) @open(ptr %path, i32 1089, i32 438)
  %has_failed = icmp slt i32 %file, 0
  br i1 %has_failed, label %failed, label %opened
failed:
  br i1 %has_total, label %done, label %complain
complain:
  call void @perror(ptr %path)
  br label %done
opened:
  br i1 %has_total, label %threads, label %total
total:
  %time = call i64 @fhoist.recorder.clock(i32 2)
  call i32 (i32, ptr, ...) @dprintf(i32 %file, ptr @fhoist.recorder.total, i64 %time)
  br label %threads
threads:
  %link = phi ptr [ @fhoist.recorder.threads, %opened ], [ @fhoist.recorder.threads, %total ], [ %thread, %save ]
  %thread = load atomic ptr, ptr %link acquire, align 8
  %is_last = icmp eq ptr %thread, null
  br i1 %is_last, label %close, label %save
save:
  call void @fhoist.recorder.save_thread(i32 %file, ptr %thread)
  br label %threads
close:
  call i32 @close(i32 %file)
  br label %done
done:
  ret void
}

; Each line is one appending write, so the lines of several processes do not mix.
define internal void @fhoist.recorder.save_thread(i32 %file, ptr %thread) nounwind {
start:
  %line.at = alloca ptr
  %table.at = getelementptr %thread, ptr %thread, i64 0, i32 1
  %table = load ptr, ptr %table.at
  %nests = load i64, ptr %table
  %texts = getelementptr i64, ptr %table, i64 1
  br label %each
each:
  %index = phi i64 [ 0, %start ], [ %next.index, %next ]
  %text = phi ptr [ %texts, %start ], [ %next.text, %next ]
  %nest.at = getelementptr %thread, ptr %thread, i64 0, i32 2, i64 %index
  %nest = load %nest, ptr %nest.at
  %entries = extractvalue %nest %nest, 0
  %has_run = icmp ne i64 %entries, 0
  br i1 %has_run, label %format, label %next
format:
  %covered = extractvalue %nest %nest, 2
  %time = extractvalue %nest %nest, 3
  %a = extractvalue %nest %nest, 5, 0
  %b = extractvalue %nest %nest, 5, 1
  %c = extractvalue %nest %nest, 5, 2
  %d = extractvalue %nest %nest, 5, 3
  %length = call i32 (ptr, ptr, ...) @asprintf(ptr %line.at, ptr @fhoist.recorder.line, i64 %entries, i64 %covered, i64 %time, i64 %a, i64 %b, i64 %c, i64 %d, ptr %text)
  %is_made = icmp sgt i32 %length, 0
  br i1 %is_made, label %write, label %next
write:
  %line = load ptr, ptr %line.at
  %bytes = zext i32 %length to i64
  call i64 @write(i32 %file, ptr %line, i64 %bytes)
  call void @free(ptr %line)
  br label %next
next:
  %text.length = call i64 @strlen(ptr %text)
  %text.end = getelementptr i8, ptr %text, i64 %text.length
  %next.text = getelementptr i8, ptr %text.end, i64 1
  %next.index = add i64 %index, 1
  %has_more = icmp slt i64 %next.index, %nests
  br i1 %has_more, label %each, label %done
done:
  ret void
}

declare i32 @asprintf(ptr, ptr, ...)
declare ptr @calloc(i64, i64)
declare i32 @clock_gettime(i32, ptr)
declare i32 @close(i32)
declare i32 @dprintf(i32, ptr, ...)
declare void @free(ptr)
declare ptr @getenv(ptr)
declare i32 @open(ptr, i32, ...)
declare void @perror(ptr)
declare i64 @strlen(ptr)
declare i64 @write(i32, ptr, i64)
