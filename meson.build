project('whylate', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=gnu11', 'buildtype=debugoptimized', 'warning_level=2'],
)

app_id = 'org.whylate.Whylate'
resource_path = '/' + app_id.replace('.', '/')

cc = meson.get_compiler('c')
gnome = import('gnome')
i18n = import('i18n')

babeltrace_dep = dependency('babeltrace2', include_type: 'system', required: get_option('ctf'))
ctf_decoder_name = 'whylate-ctf-decoder'
demangler_name = 'whylate-demangler'
private_data_dir = get_option('datadir') / meson.project_name()
# A relative path, so that an installation still finds its parts after a move.
prefix_from_bin = '.'
foreach step : get_option('bindir').split('/')
  prefix_from_bin = prefix_from_bin / '..'
endforeach

config = configuration_data()
config.set_quoted('WHY_APP_ID', app_id)
config.set_quoted('WHY_RESOURCE_PATH', resource_path)
config.set_quoted('WHY_VERSION', meson.project_version())
config.set_quoted('WHY_LOCALE_DIR', get_option('prefix') / get_option('localedir'))
config.set_quoted('WHY_LOCALE_FROM_BIN', prefix_from_bin / get_option('localedir'))
config.set_quoted('WHY_DATA_FROM_BIN', prefix_from_bin / private_data_dir)
config.set10('WHY_HAVE_CTF', babeltrace_dep.found())
config.set_quoted('WHY_CTF_DECODER', ctf_decoder_name)
config.set_quoted('WHY_DEMANGLER', demangler_name)
config.set_quoted('WHY_LIBEXEC_DIR', get_option('prefix') / get_option('libexecdir'))
config.set_quoted('WHY_LIBEXEC_FROM_BIN', prefix_from_bin / get_option('libexecdir'))
configure_file(output: 'why-config.h', configuration: config)
config_dep = declare_dependency(include_directories: '.')

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DGETTEXT_PACKAGE="whylate"',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  '-Wno-unused-parameter',
  language: 'c',
)

strict_args = cc.get_supported_arguments(
  '-Wshadow', '-Wformat=2', '-Wvla', '-Wundef', '-Wwrite-strings', '-Wstrict-prototypes',
  '-Wmissing-prototypes', '-Wimplicit-fallthrough', '-Wconversion', '-Wno-sign-conversion',
  '-Wduplicated-cond', '-Wlogical-op',
)

# Other people's headers are system headers, so that the strict warnings judge only our code.
gio_dep = dependency('gio-unix-2.0', version: '>= 2.74', include_type: 'system')
archive_dep = dependency('libarchive', include_type: 'system')
isal_dep = dependency('libisal', include_type: 'system')
lzma_dep = dependency('liblzma', include_type: 'system')
zstd_dep = dependency('libzstd', include_type: 'system')
json_dep = dependency('json-glib-1.0', include_type: 'system')
lz4_dep = dependency('liblz4', include_type: 'system')
pango_dep = dependency('pangocairo', include_type: 'system')
adwaita_dep = dependency('libadwaita-1', version: '>= 1.2', include_type: 'system')
gtk_dep = dependency('gtk4', version: '>= 4.8', include_type: 'system')
iberty_dep = cc.find_library('iberty', has_headers: 'libiberty/demangle.h')
math_dep = cc.find_library('m')

subdir('data')
subdir('ui')
subdir('src')
subdir('examples')
subdir('bench')
subdir('po')
subdir('tests')
