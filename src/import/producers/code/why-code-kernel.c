/* The Linux kernel's functions. None is the program's own, but some say why a thread sleeps. */
#include "why-code-rules-private.h"

static const WhyCodeRule kernel[] = {
    IS(PAGE_FAULT, "asm_exc_page_fault|exc_page_fault|page_fault|async_page_fault|do_page_fault|"
                   "do_user_addr_fault|do_translation_fault|do_mem_abort|el0_da|el0_ia|"
                   "do_DataAbort|do_PrefetchAbort|handle_mm_fault"),
    WAITS(INTERNAL, TIMER,
          "do_nanosleep|hrtimer_nanosleep|common_nsleep*|*sys_nanosleep|*sys_clock_nanosleep|"
          "msleep*|usleep_range*|timerfd_read*"),
    WAITS(INTERNAL, LOCK,
          "futex_lock_pi|mutex_lock_slowpath|mutex_lock_*_slowpath|rwsem_down_*|rt_mutex_slowlock*|"
          "locks_lock_inode_wait|fcntl_setlk"),
    WAITS(INTERNAL, THREAD, "futex_wait*|futex_do_wait|do_semtimedop"),
    WAITS(INTERNAL, DATA,
          "pipe_read|anon_pipe_read|fifo_pipe_read|pipe_write|anon_pipe_write|fifo_pipe_write|"
          "pipe_wait*|do_wait|kernel_wait4|wait_for_vfork_done|unix_stream_data_wait|"
          "unix_stream_read_generic|unix_dgram_recvmsg|unix_wait_for_peer|eventfd_read|do_msgrcv|"
          "do_mq_timedreceive|n_tty_read"),
    WAITS(INTERNAL, DISK,
          "io_schedule*|do_fsync|vfs_fsync*|*_sync_file|ksys_sync|sync_inodes_sb|"
          "jbd2_log_wait_commit|wait_transaction_locked|xlog_wait_on_iclog|folio_wait_bit*|"
          "folio_wait_writeback*|wait_on_page_*|wait_on_buffer|lock_page_killable|"
          "balance_dirty_pages|submit_bio_wait|blk_io_schedule|bit_wait_io|rq_qos_wait"),
    WAITS(INTERNAL, NETWORK,
          "sk_wait_data|sk_stream_wait_*|tcp_recvmsg*|udp_recvmsg|udpv6_recvmsg|inet_csk_accept|"
          "inet_stream_connect|inet_wait_for_connect|rpc_wait_bit_killable"),
    WAITS(INTERNAL, DISPLAY, "drm_wait_vblank*|drm_wait_one_vblank|drm_atomic_helper_wait_for_*"),
    WAITS(INTERNAL, GPU,
          "dma_fence_default_wait|dma_fence_wait*|dma_resv_wait_timeout*|drm_syncobj_*wait*|"
          "i915_request_wait*|amdgpu_cs_wait_ioctl|adreno_drawctxt_wait"),
    WAITS(INTERNAL, EVENTS,
          "ep_poll|do_epoll_wait|do_epoll_pwait|do_sys_poll|do_select|core_sys_select|"
          "io_cqring_wait|do_sigtimedwait|sigsuspend"),
    IS(INTERNAL, "*"),
    END_OF_RULES,
};

const WhyCodeScope why_kernel_scopes[] = {
    {WHY_OF_FUNCTIONS, .categories = "Kernel", .form = WHY_NAME_C, .rules = kernel},
    {WHY_OF_FUNCTIONS, .libraries = "kernel|[kernel*|[guest.kernel*|vmlinux*|*.ko|*.ko.*",
     .form = WHY_NAME_C, .rules = kernel},
    {0},
};
