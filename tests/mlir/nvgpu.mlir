!barrier = !nvgpu.mbarrier.group<memorySpace = #gpu.address_space<workgroup>>
!tile = memref<8x32xi32, 3>
!map = !nvgpu.tensormap.descriptor<tensor = !tile, swizzle = swizzle_128b, l2promo = none, oob = zero, interleave = none>

func.func @multicast(%in: memref<8x32xi32>, %out: memref<16x32xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  %c32 = arith.constant 32 : index
  %shared_bytes = arith.constant 1024 : i32
  %any_in = memref.cast %in : memref<8x32xi32> to memref<*xi32>
  %any_out = memref.cast %out : memref<16x32xi32> to memref<*xi32>
  %from = nvgpu.tma.create.descriptor %any_in box[%c8, %c32] : memref<*xi32> -> !map
  %to = nvgpu.tma.create.descriptor %any_out box[%c8, %c32] : memref<*xi32> -> !map
  gpu.launch clusters(%cx, %cy, %cz) in (%nx = %c1, %ny = %c2, %nz = %c1) blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c2, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) workgroup(%tile: !tile) {
    %bytes = arith.constant 1024 : index
    %both = arith.constant 3 : i16
    %even = arith.constant false
    %leader = nvvm.elect.sync -> i1
    %rank = gpu.cluster_block_id y
    %first_block = arith.cmpi eq, %rank, %c0 : index
    %sender = arith.andi %leader, %first_block : i1
    %loaded = nvgpu.mbarrier.create -> !barrier
    nvgpu.tma.prefetch.descriptor %from, predicate = %leader : !map
    nvgpu.mbarrier.init %loaded[%c0], %c1, predicate = %leader : !barrier
    nvvm.fence.mbarrier.init
    nvvm.cluster.arrive
    nvvm.cluster.wait
    nvgpu.mbarrier.arrive.expect_tx %loaded[%c0], %bytes, predicate = %leader : !barrier
    nvgpu.tma.async.load %from[%c0, %c0], %loaded[%c0] to %tile multicast_mask = %both, predicate = %sender : !map, !barrier -> !tile
    nvgpu.mbarrier.try_wait.parity %loaded[%c0], %even, %bytes : !barrier
    %row = arith.muli %by, %c8 : index
    nvgpu.tma.async.store %tile to %to[%c0, %row], predicate = %leader : !tile -> !map
    nvvm.cp.async.bulk.commit.group
    nvvm.cp.async.bulk.wait_group 0 {read}
    nvvm.cluster.arrive
    nvvm.cluster.wait
    gpu.terminator
  }
  return
}

func.func @fenced(%unused: memref<1xi32>, %to: !map, %fences: i1) {
  %c0 = arith.constant 0 : index
  %ones = arith.constant dense<1> : vector<8x32xi32>
  %tile = memref.alloc() : !tile
  vector.transfer_write %ones, %tile[%c0, %c0] : vector<8x32xi32>, !tile
  scf.if %fences {
    nvvm.fence.proxy {kind = #nvvm.proxy_kind<async.shared>, space = #nvvm.shared_space<cta>}
  }
  nvgpu.tma.async.store %tile to %to[%c0, %c0] : !tile -> !map
  nvvm.cp.async.bulk.commit.group
  nvvm.cp.async.bulk.wait_group 0
  return
}

!small = memref<2x4xi32, 3>
!small_map = !nvgpu.tensormap.descriptor<tensor = !small, swizzle = none, l2promo = none, oob = zero, interleave = none>

func.func @described(%from: !small_map, %out: memref<2x4xi32>, %tile: !small, %loaded: !barrier) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %bytes = arith.constant 32 : index
  %even = arith.constant false
  nvgpu.mbarrier.arrive.expect_tx %loaded[%c0], %bytes : !barrier
  nvgpu.tma.async.load %from[%c4, %c2], %loaded[%c0] to %tile : !small_map, !barrier -> !small
  nvgpu.mbarrier.try_wait.parity %loaded[%c0], %even, %bytes : !barrier
  memref.copy %tile, %out : !small to memref<2x4xi32>
  return
}

func.func @fragments(%in: memref<8x8xf16, 3>, %out: memref<64x2xf16>) {
  %c0 = arith.constant 0 : index
  %c32 = arith.constant 32 : index
  %lane = gpu.lane_id
  %plain = nvgpu.ldmatrix %in[%lane, %c0] {numTiles = 1 : i32, transpose = false} : memref<8x8xf16, 3> -> vector<1x2xf16>
  %turned = nvgpu.ldmatrix %in[%lane, %c0] {numTiles = 1 : i32, transpose = true} : memref<8x8xf16, 3> -> vector<1x2xf16>
  %later = arith.addi %lane, %c32 : index
  vector.transfer_write %plain, %out[%lane, %c0] : vector<1x2xf16>, memref<64x2xf16>
  vector.transfer_write %turned, %out[%later, %c0] : vector<1x2xf16>, memref<64x2xf16>
  return
}

!operand = memref<64x64xf16, 3>
!operand_map = !nvgpu.tensormap.descriptor<tensor = !operand, swizzle = swizzle_128b, l2promo = none, oob = zero, interleave = none>
!matrix = !nvgpu.warpgroup.descriptor<tensor = !operand>
!sum = !nvgpu.warpgroup.accumulator<fragmented = vector<64x64xf32>>

func.func @multiply(%tile: !operand, %map: !operand_map, %out: memref<64x64xf32>) {
  %matrix = nvgpu.warpgroup.generate.descriptor %tile, %map : !operand, !operand_map -> !matrix
  %zero = nvgpu.warpgroup.mma.init.accumulator -> !sum
  %sum = nvgpu.warpgroup.mma %matrix, %matrix, %zero {transposeB, waitGroup = 0} : !matrix, !matrix, !sum -> !sum
  nvgpu.warpgroup.mma.store %sum, %out : !sum to memref<64x64xf32>
  return
}

func.func @polled(%in: memref<4xi32>, %out: memref<4xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %true = arith.constant true
  %staged = memref.alloc() : memref<4xi32, 3>
  %copy = nvgpu.device_async_copy %in[%c0], %staged[%c0], 4, %c3 : memref<4xi32> to memref<4xi32, 3>
  %group = nvgpu.device_async_create_group %copy
  nvgpu.device_async_wait %group
  %ready = nvgpu.mbarrier.create -> !barrier
  nvgpu.mbarrier.init %ready[%c0], %c1 : !barrier
  %token = nvgpu.mbarrier.arrive %ready[%c0] : !barrier -> !nvgpu.mbarrier.token
  scf.while : () -> () {
    %done = nvgpu.mbarrier.test.wait %ready[%c0], %token : !barrier, !nvgpu.mbarrier.token
    %again = arith.xori %done, %true : i1
    scf.condition(%again)
  } do {
    scf.yield
  }
  memref.copy %staged, %out : memref<4xi32, 3> to memref<4xi32>
  return
}

// -----

!map = !nvgpu.tensormap.descriptor<tensor = memref<8x16xi32, 3>, swizzle = swizzle_128b, l2promo = none, oob = zero, interleave = none>

func.func @narrower_than_swizzle(%in: memref<*xi32>, %rows: index, %columns: index) {
  %from = nvgpu.tma.create.descriptor %in box[%rows, %columns] : memref<*xi32> -> !map
  return
}
