func.func @collatz(%start: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  cf.br ^test(%start, %zero : i32, i32)
^done:
  return %steps : i32
^test(%n: i32, %steps: i32):
  %ends = arith.cmpi eq, %n, %one : i32
  cf.cond_br %ends, ^done, ^step
^step:
  %more = arith.addi %steps, %one : i32
  %odd = arith.trunci %n : i32 to i1
  %half = arith.shrui %n, %one : i32
  %triple = arith.muli %n, %three : i32
  %grown = arith.addi %triple, %one : i32
  cf.cond_br %odd, ^test(%grown, %more : i32, i32), ^test(%half, %more : i32, i32)
}

// The same as core.mlir's.
func.func @diverge(%in: memref<40xi32>, %out: memref<40xi32>) {
  %c1 = arith.constant 1 : index
  %c40 = arith.constant 40 : index
  cf.br ^launch
^launch:
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c40, %sy = %c1, %sz = %c1) {
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %t = memref.load %in[%tx] : memref<40xi32>
    %odd = arith.trunci %t : i32 to i1
    cf.cond_br %odd, ^count, ^sum(%zero, %zero : i32, i32)
  ^count:
    %steps = func.call @collatz(%t) : (i32) -> i32
    memref.store %steps, %out[%tx] : memref<40xi32>
    gpu.terminator
  ^sum(%i: i32, %partial: i32):
    %more = arith.cmpi slt, %i, %t : i32
    %next_i = arith.addi %i, %one : i32
    %next = arith.addi %partial, %i : i32
    cf.cond_br %more, ^sum(%next_i, %next : i32, i32), ^store
  ^store:
    memref.store %partial, %out[%tx] : memref<40xi32>
    gpu.terminator
  }
  return
}

func.func @squares(%in: memref<64xi32>, %out: memref<64xi32>) attributes {known_block_size = array<i32: 64, 1, 1>} {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %c1 = arith.constant 1 : index
  %staged = memref.alloc() : memref<64xi32, 3>
  %tx = gpu.thread_id x
  %t = memref.load %in[%tx] : memref<64xi32>
  cf.br ^try(%zero : i32)
^exchange:
  memref.store %square, %staged[%tx] : memref<64xi32, 3>
  gpu.barrier
  %other = arith.xori %tx, %c1 : index
  %theirs = memref.load %staged[%other] : memref<64xi32, 3>
  memref.store %theirs, %out[%tx] : memref<64xi32>
  return
^try(%root: i32):
  %square = arith.muli %root, %root : i32
  %enough = arith.cmpi sge, %square, %t : i32
  cf.cond_br %enough, ^exchange, ^again
^again:
  %next = arith.addi %root, %one : i32
  cf.br ^try(%next : i32)
}

func.func @pick(%flag: i32) -> i32 {
  %ten = arith.constant 10 : i32
  %twenty = arith.constant 20 : i32
  cf.switch %flag : i32, [default: ^one(%flag : i32), 5: ^two(%ten, %twenty : i32, i32), -1: ^one(%ten : i32)]
^one(%only: i32):
  return %only : i32
^two(%first: i32, %second: i32):
  %sum = arith.addi %first, %second : i32
  return %sum : i32
}

func.func @choose(%in: memref<1xi32>, %out: memref<1xi32>, %flag: i32) {
  %c0 = arith.constant 0 : index
  cf.br ^call
^call:
  %answer = func.call @pick(%flag) : (i32) -> i32
  memref.store %answer, %out[%c0] : memref<1xi32>
  return
}

func.func @endless(%in: memref<1xi32>) {
  cf.br ^again
^again:
  cf.br ^again
}

func.func @never_launches(%in: memref<1xi32>) {
  %c1 = arith.constant 1 : index
  %true = arith.constant true
  cf.br ^again
^again:
  cf.cond_br %true, ^again, ^launch
^launch:
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    gpu.terminator
  }
  return
}

func.func @tested_at_the_top(%in: memref<1xi32>) {
  %true = arith.constant true
  cf.br ^test
^test:
  cf.cond_br %true, ^body, ^done
^body:
  cf.br ^test
^done:
  return
}
