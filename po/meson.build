import('i18n').gettext('whylate', preset: 'glib', args: '--keyword=NN_:1,2')
