func.func @arithmetic(%in: memref<8xi32>, %out: memref<8xi32>) {
  %c0 = arith.constant 0 : index
  %two = arith.constant 2 : i32
  %minus_seven = arith.constant -7 : i32
  %0 = arith.divsi %minus_seven, %two : i32
  %1 = arith.floordivsi %minus_seven, %two : i32
  %2 = arith.remsi %minus_seven, %two : i32
  %byte = arith.trunci %minus_seven : i32 to i8
  %one = arith.constant 1 : i8
  %half = arith.shrui %byte, %one : i8
  %3 = arith.extui %half : i8 to i32
  %most = arith.constant 127 : i8
  %wrapped = arith.addi %most, %one : i8
  %4 = arith.extsi %wrapped : i8 to i32
  %position = arith.index_cast %minus_seven : i32 to index
  %residue = affine.apply affine_map<(d0) -> (d0 mod 5)>(%position)
  %5 = arith.index_cast %residue : index to i32
  %large = arith.constant 2048.0 : f16
  %small = arith.constant 1.5 : f16
  %rounded = arith.addf %large, %small : f16
  %6 = arith.fptosi %rounded : f16 to i32
  %less = arith.cmpf ult, %small, %large : f16
  %five = arith.constant 5 : i32
  %7 = arith.select %less, %five, %two : i32
  %all = vector.from_elements %0, %1, %2, %3, %4, %5, %6, %7 : vector<8xi32>
  vector.store %all, %out[%c0] : memref<8xi32>, vector<8xi32>
  return
}

func.func @vectors(%in: memref<2x4xi32>, %out: memref<8xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %pad = arith.constant -1 : i32
  %zeros = arith.constant dense<0> : vector<2xi32>
  %rows = vector.transfer_read %in[%c0, %c0], %pad : memref<2x4xi32>, vector<2x4xi32>
  %columns = vector.transpose %rows, [1, 0] : vector<2x4xi32> to vector<4x2xi32>
  %middle = vector.extract_strided_slice %columns {offsets = [1], sizes = [2], strides = [1]} : vector<4x2xi32> to vector<2x2xi32>
  %sums = vector.multi_reduction <add>, %rows, %zeros [1] : vector<2x4xi32> to vector<2xi32>
  %edge = vector.transfer_read %in[%c1, %c3], %pad : memref<2x4xi32>, vector<2xi32>
  %blank = vector.broadcast %pad : i32 to vector<4x2xi32>
  %0 = vector.insert_strided_slice %middle, %blank {offsets = [0, 0], strides = [1, 1]} : vector<2x2xi32> into vector<4x2xi32>
  %1 = vector.insert %sums, %0[2] : vector<2xi32> into vector<4x2xi32>
  %2 = vector.insert %edge, %1[%c3] : vector<2xi32> into vector<4x2xi32>
  %all = vector.shape_cast %2 : vector<4x2xi32> to vector<8xi32>
  vector.transfer_write %all, %out[%c0] : vector<8xi32>, memref<8xi32>
  return
}

func.func @views(%in: memref<64xi32>, %out: memref<4xi32>) {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %square = memref.expand_shape %in [[0, 1]] output_shape [8, 8] : memref<64xi32> into memref<8x8xi32>
  %column = memref.subview %square[2, 3] [3, 1] [2, 1] : memref<8x8xi32> to memref<3xi32, strided<[16], offset: 19>>
  %front = memref.subview %out[0] [3] [1] : memref<4xi32> to memref<3xi32, strided<[1]>>
  memref.copy %column, %front : memref<3xi32, strided<[16], offset: 19>> to memref<3xi32, strided<[1]>>
  %turned = memref.transpose %square (i, j) -> (j, i) : memref<8x8xi32> to memref<8x8xi32, strided<[1, 8]>>
  %value = memref.load %turned[%c3, %c1] : memref<8x8xi32, strided<[1, 8]>>
  memref.store %value, %out[%c3] : memref<4xi32>
  return
}

func.func @sum(%in: memref<?xi32>, %out: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %size = memref.dim %in, %c0 : memref<?xi32>
  %sum = scf.for %i = %c0 to %size step %c1 iter_args(%partial = %zero) -> i32 {
    %value = memref.load %in[%i] : memref<?xi32>
    %next = arith.addi %partial, %value : i32
    scf.yield %next : i32
  }
  memref.store %sum, %out[%c0] : memref<1xi32>
  return
}

func.func @overrun(%in: memref<8xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  scf.for %row = %c0 to %c9 step %c1 {
    %value = memref.load %in[%row] : memref<8xi32> loc(#source)
  }
  return
}
#source = loc("load"("kernel.py":42:7))

func.func private @collatz(%start: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %end, %steps = scf.while (%n = %start, %count = %c0) : (i32, i32) -> (i32, i32) {
    %more = arith.cmpi ne, %n, %c1 : i32
    scf.condition(%more) %n, %count : i32, i32
  } do {
  ^body(%n: i32, %count: i32):
    %odd = arith.trunci %n : i32 to i1
    %tripled = arith.muli %n, %c3 : i32
    %up = arith.addi %tripled, %c1 : i32
    %down = arith.shrui %n, %c1 : i32
    %next = arith.select %odd, %up, %down : i32
    %counted = arith.addi %count, %c1 : i32
    scf.yield %next, %counted : i32, i32
  }
  return %steps : i32
}

func.func @diverge(%in: memref<40xi32>, %out: memref<40xi32>) {
  %c1 = arith.constant 1 : index
  %c40 = arith.constant 40 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c40, %sy = %c1, %sz = %c1) {
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %t = memref.load %in[%tx] : memref<40xi32>
    %odd = arith.trunci %t : i32 to i1
    %answer = scf.if %odd -> i32 {
      %steps = func.call @collatz(%t) : (i32) -> i32
      scf.yield %steps : i32
    } else {
      %sum = scf.for %i = %zero to %t step %one iter_args(%partial = %zero) -> i32 : i32 {
        %next = arith.addi %partial, %i : i32
        scf.yield %next : i32
      }
      scf.yield %sum : i32
    }
    memref.store %answer, %out[%tx] : memref<40xi32>
    gpu.terminator
  }
  return
}

func.func @endless(%in: memref<1xi32>) {
  %true = arith.constant true
  scf.while : () -> () {
    scf.condition(%true)
  } do {
    scf.yield
  }
  return
}

func.func @twice(%in: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.for %i = %c0 to %c2 step %c1 {
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
      gpu.terminator
    }
  }
  return
}

func.func @masks(%in: memref<8xi32>, %out: memref<12xi32>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c6 = arith.constant 6 : index
  %nines = arith.constant dense<9> : vector<4xi32>
  %picks = arith.constant dense<[5, 1, 100, 100]> : vector<4xindex>
  %two = vector.create_mask %c2 : vector<4xi1>
  %tail = vector.maskedload %in[%c6], %two, %nines : memref<8xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  %picked = vector.gather %in[%c0][%picks], %two, %nines : memref<8xi32>, vector<4xindex>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  %mixed = vector.interleave %tail, %picked : vector<4xi32> -> vector<8xi32>
  %all = vector.shuffle %mixed, %tail [0, 1, 2, 3, 4, 5, 6, 7, 11, 10, 9, 8] : vector<8xi32>, vector<4xi32>
  vector.store %all, %out[%c0] : memref<12xi32>, vector<12xi32>
  return
}

func.func @bytes(%in: memref<4x16xi8>, %out: memref<2xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %flat = memref.collapse_shape %in [[0, 1]] : memref<4x16xi8> into memref<64xi8>
  %words = memref.view %flat[%c8][] : memref<64xi8> to memref<2x4xi32>
  %viewed = memref.load %words[%c1, %c1] : memref<2x4xi32>
  %sparse = memref.reinterpret_cast %words to offset: [1], sizes: [2], strides: [5] : memref<2x4xi32> to memref<2xi32, strided<[5], offset: 1>>
  %recast = memref.load %sparse[%c1] : memref<2xi32, strided<[5], offset: 1>>
  memref.store %viewed, %out[%c0] : memref<2xi32>
  memref.store %recast, %out[%c1] : memref<2xi32>
  return
}

func.func @across_lanes(%in: memref<32xi32>, %out: memref<33xi32>) {
  %c32 = arith.constant 32 : index
  %one = arith.constant 1 : i32
  %width = arith.constant 32 : i32
  %lane = gpu.lane_id
  %mine = memref.load %in[%lane] : memref<32xi32>
  %value = scf.index_switch %lane -> i32
  case 2 {
    %sum = gpu.subgroup_reduce add %mine : (i32) -> i32
    scf.yield %sum : i32
  }
  default {
    %sum = gpu.subgroup_reduce add %mine : (i32) -> i32
    scf.yield %sum : i32
  }
  %neighbours, %valid = gpu.shuffle xor %value, %one, %width : i32
  memref.store %neighbours, %out[%lane] : memref<33xi32>
  %old = memref.atomic_rmw addi %one, %out[%c32] : (i32, memref<33xi32>) -> i32
  return
}

// -----

module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @double(%data: memref<4xi32>) kernel {
      %i = gpu.global_id x
      %value = memref.load %data[%i] : memref<4xi32>
      %twice = arith.addi %value, %value : i32
      memref.store %twice, %data[%i] : memref<4xi32>
      gpu.return
    }
  }

  func.func @staged(%in: memref<4xi32>, %out: memref<4xi32>) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %hundred = arith.constant 100 : i32
    memref.store %hundred, %in[%c0] : memref<4xi32>
    %start = gpu.wait async
    %device, %allocated = gpu.alloc async [%start] () : memref<4xi32>
    %copied = gpu.memcpy async [%allocated] %device, %in : memref<4xi32>, memref<4xi32>
    gpu.wait [%copied]
    memref.store %hundred, %in[%c1] : memref<4xi32>
    gpu.launch_func @kernels::@double blocks in (%c2, %c1, %c1) threads in (%c2, %c1, %c1) args(%device : memref<4xi32>)
    gpu.memcpy %out, %device : memref<4xi32>, memref<4xi32>
    return
  }
}
